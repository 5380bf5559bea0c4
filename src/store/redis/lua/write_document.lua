-- Writes a document if it is at the expected version, which is absent for a new one. Returns whether it was written.
local kind, id, owner, scope, body, new_version, expected_version = unpack(ARGV)
local current_version = redis.call('HGET', document_key(kind, id), 'version') or nil
if current_version == new_version then
  -- This same call has already run, and its reply was lost.
  return 1
end
if current_version ~= expected_version then
  return 0
end

if current_version then
  -- Its owner or scope may change, and with them the lists that it is on.
  remove_document(kind, id)
end
redis.call('HSET', document_key(kind, id), 'owner', owner, 'scope', scope, 'version', new_version, 'body', body)
local score = next_score(scope_list(kind, scope))
redis.call('ZADD', scope_list(kind, scope), score, id)
redis.call('ZADD', owner_list(kind, scope, owner), score, id)
return 1
