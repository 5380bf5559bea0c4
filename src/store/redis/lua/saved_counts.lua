-- Returns how many of a turn's results and requests are stored, so that they are not sent again.
local turn = ARGV[1]
local results, requests = unpack(redis.call('HMGET', key('turn', turn), 'results', 'requests'))
return { results or 0, requests or 0 }
