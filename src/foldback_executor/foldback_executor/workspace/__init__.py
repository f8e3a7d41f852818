"""What shares the workspace with the arms: cloth, things and people."""
