local id, body, expires_at = unpack(ARGV)
redis.call('HSET', key('session', id), 'body', body, 'expires_at', expires_at)
redis.call('PEXPIREAT', key('session', id), math.floor(expires_at / 1000))
