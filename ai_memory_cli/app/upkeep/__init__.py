"""Setting a vault up, and living in git and cron."""
