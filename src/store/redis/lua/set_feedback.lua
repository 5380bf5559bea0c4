-- Sets the feedback on a turn, if the turn belongs to this conversation.
local owner, id, turn, feedback = unpack(ARGV)
if has_turn(owned(owner, id), turn) then
  redis.call('HSET', key('turn', turn), 'feedback', feedback)
end
