"""The stage policy, of model format 2: its tokens are picks, places and the paths between them."""
