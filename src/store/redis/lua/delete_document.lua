-- Deletes a document if it is at the expected version. Returns whether it was deleted.
local kind, id, expected_version = unpack(ARGV)
if redis.call('HGET', document_key(kind, id), 'version') ~= expected_version then
  return 0
end
remove_document(kind, id)
return 1
