SELECT count FROM revocations
