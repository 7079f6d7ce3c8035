-- Included by the scripts that write to a scan, which is KEYS[1]. True if its version is unchanged,
-- and no other holds its lease. With no holder the lease is not checked.
local function may_write(holder, version)
  local scan = redis.call('HMGET', KEYS[1], 'holder', 'version')
  return scan[2] == version and (holder == '' or not scan[1] or scan[1] == holder)
end
