"""Everything that waits. `dev.sh generate` derives _sync from _async by dropping the keywords."""
