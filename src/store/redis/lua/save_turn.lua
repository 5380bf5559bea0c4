-- The named arguments are followed by the fields to set, each with its value.
local turn, holder, lease, is_running, body, known_results, known_requests = unpack(ARGV, 1, 7)
local conversation, old_body, results, requests =
  unpack(redis.call('HMGET', key('turn', turn), 'conversation', 'body', 'results', 'requests'))
if not conversation then
  return 'lost'
end
local lease_turn, lease_holder, stop =
  unpack(redis.call('HMGET', key('conversation', conversation), 'lease_turn', 'lease_holder', 'stop'))
if lease_turn ~= turn or lease_holder ~= holder then
  -- The last save is made again when its reply is lost.
  return is_running == '0' and body == old_body and has_turn(conversation, turn) and 'held' or 'lost'
end
if tonumber(results) < tonumber(known_results) or tonumber(requests) < tonumber(known_requests) then
  return redis.error_reply('ERR its latest writes were lost in a restart')
end

redis.call('HSET', key('turn', turn), 'body', body, unpack(ARGV, 8))
if is_running == '1' then
  redis.call('HSET', key('conversation', conversation), 'lease_expires_at', now() + lease)
else
  release_lease(conversation)
end
return stop and 'stop_requested' or 'held'
