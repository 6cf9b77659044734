"""What the rules need to plan and run jobs. Like the settings, it needs no numerical library."""
