#!lua
-- Writes entries of a scan's log that its state does not count yet, so that nobody reads them. The new
-- version keeps a commit from counting entries that another writer has replaced since.
-- KEYS  scan, log, groups
-- ARGV  holder, version read, new version, then fields and values in pairs
-- Returns 1 or 0, as commit.lua does.
-- include may_write
if not may_write(ARGV[1], ARGV[2]) or redis.call('EXISTS', KEYS[2]) == 0 then return 0 end
for i = 4, #ARGV, 2 do redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1]) end
redis.call('HSET', KEYS[1], 'version', ARGV[3])
return 1
