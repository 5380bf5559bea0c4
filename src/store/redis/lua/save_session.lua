-- Stores a session, which Redis deletes when it expires.
local id, body, expires_at = unpack(ARGV)
local expires_at_ms = math.floor(expires_at / 1000)
redis.call('HSET', key('session', id), 'body', body, 'expires_at', expires_at)
redis.call('PEXPIREAT', key('session', id), expires_at_ms)
