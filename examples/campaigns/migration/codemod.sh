git grep -lz 'datetime\.utcnow()' -- '*.py' | xargs -0r sed -i \
  -e 's/datetime\.utcnow()/datetime.now(UTC)/g' \
  -e 's/^from datetime import datetime$/from datetime import UTC, datetime/'
