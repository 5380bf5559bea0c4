redis.call('DEL', key('session', ARGV[1]))
