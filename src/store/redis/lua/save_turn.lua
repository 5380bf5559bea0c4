-- Saves a turn, and renews or releases its lease. Returns 'held', 'stop_requested' or 'lost'.
-- The named arguments are followed by the other fields to set, each with its value.
local NAMED_ARGUMENTS = 7
local turn, holder, lease_duration, running_flag, body, expected_results, expected_requests =
  unpack(ARGV, 1, NAMED_ARGUMENTS)
local is_running = running_flag == '1'

local conversation, stored_body, stored_results, stored_requests =
  unpack(redis.call('HMGET', key('turn', turn), 'conversation', 'body', 'results', 'requests'))
if not conversation then
  return 'lost'
end

local lease_turn, lease_holder, stop_requested =
  unpack(redis.call('HMGET', key('conversation', conversation), 'lease_turn', 'lease_holder', 'stop'))
if lease_turn ~= turn or lease_holder ~= holder then
  if not is_running and body == stored_body and has_turn(conversation, turn) then
    -- This same call has already run and released the lease, and its reply was lost.
    return 'held'
  end
  return 'lost'
end

-- The caller leaves out the results and requests that it saw stored, so they must still be there.
if tonumber(stored_results) < tonumber(expected_results) or tonumber(stored_requests) < tonumber(expected_requests) then
  return redis.error_reply('ERR its latest writes were lost in a restart')
end

redis.call('HSET', key('turn', turn), 'body', body, unpack(ARGV, NAMED_ARGUMENTS + 1))
if is_running then
  redis.call('HSET', key('conversation', conversation), 'lease_expires_at', now() + lease_duration)
else
  release_lease(conversation)
end
if stop_requested then
  return 'stop_requested'
end
return 'held'
