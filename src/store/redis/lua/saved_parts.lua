-- How many of a turn's results and requests are stored, so that they are not sent again.
local results, requests = unpack(redis.call('HMGET', key('turn', ARGV[1]), 'results', 'requests'))
return { results or 0, requests or 0 }
