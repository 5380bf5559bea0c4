-- Deletes a session.
local id = ARGV[1]
redis.call('DEL', key('session', id))
