-- Returns a session's body and expiry, or nil.
local id = ARGV[1]
local body, expires_at = unpack(redis.call('HMGET', key('session', id), 'body', 'expires_at'))
if not body then
  return false
end
return { body, expires_at }
