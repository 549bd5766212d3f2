-- A data folder names its own lake. Servers that share one in S3 find theirs here, by TABLELOG_LAKE_URL.
ALTER TABLE lakes ADD COLUMN url text UNIQUE;
