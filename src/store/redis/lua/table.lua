-- Returns the table of one step, as JSON.
local owner, id, turn, position = unpack(ARGV)
return has_turn(owned(owner, id), turn) and redis.call('HGET', key('turn', turn), 'result:' .. position)
