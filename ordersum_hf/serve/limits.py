"""What the server takes on. docs/serving.md states the same."""

MAX_JSON_BYTES = 12_000_000
MAX_UPLOAD_BYTES = 50_000_000
MAX_FILES = 20
# Being received, waiting or being worked on.
MAX_REQUESTS = 64
# A sender that stalls would keep its place among those.
SILENT_SECONDS = 30
READERS, READING_SECONDS, READING_BYTES = 4, 120, 4_000_000_000
# What the page's visitors have dropped, all together.
HELD_FILES, HELD_CHARACTERS, HELD_SECONDS = 1_000, 30_000_000, 30 * 60
