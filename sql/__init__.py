from projections.sql import migrations as migrations
from projections.sql import read as read
