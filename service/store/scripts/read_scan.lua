-- Included by the scripts that return a scan. Their KEYS are scan, log, groups.
-- Returns {format, state, version, delivered, unread, confirmed, frozen, whether the log exists, groups}.
local function read_scan(with_groups)
  local scan = redis.call('HMGET', KEYS[1], 'format', 'state', 'version', 'delivered', 'unread', 'confirmed', 'frozen')
  scan[8] = redis.call('EXISTS', KEYS[2])
  scan[9] = (with_groups and scan[7]) and redis.call('HGETALL', KEYS[3]) or {}
  return scan
end
