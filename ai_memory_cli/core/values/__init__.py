"""Pure values: pages, settings, links, errors. Nothing here touches a file or a clock."""
