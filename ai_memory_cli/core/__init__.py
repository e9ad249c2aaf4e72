"""What everything else stands on: pages, scores, settings, the cache, git and one command's run."""
