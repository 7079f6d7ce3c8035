#!lua flags=no-writes
-- Reads a scan.
-- KEYS  scan, log, groups
-- ARGV  1 to read the groups too
-- include read_scan
return read_scan(ARGV[1] == '1')
