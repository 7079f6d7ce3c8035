#!lua flags=no-writes
-- Counts the members of some listings of the index.
-- KEYS  listings
-- ARGV  the earliest position, then each listing's prefix
-- Returns a count for each.
local counts = {}
for i = 2, #ARGV do
  counts[i - 1] = redis.call('ZLEXCOUNT', KEYS[1], '[' .. ARGV[i] .. ARGV[1], '(' .. ARGV[i] .. '~')
end
return counts
