"""From .csn text to ground statements: parse, check, read tables, ground."""
