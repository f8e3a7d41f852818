"""Other people's planners and policies: loading them, checking them, and adapting them."""
