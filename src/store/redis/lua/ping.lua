-- Succeeds if the store can be read. The prelude has already read its format.
return 1
