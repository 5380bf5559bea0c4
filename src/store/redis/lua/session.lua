local fields = redis.call('HMGET', key('session', ARGV[1]), 'body', 'expires_at')
return fields[1] and fields
