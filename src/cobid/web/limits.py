"""How much one request may ask for. docs/http.md states these."""

MB = 1_000_000

BODY_BYTES = 4 * MB
DECISIONS_BYTES = 64 * MB
UPLOAD_BYTES = 1_000 * MB
UPLOADS = 200

PHRASE_CHARACTERS = 500
TEXT_CHARACTERS = 20_000
KEYWORDS = 1_000
CANDIDATES = 10_000
SEEDS = 50
RIVALS = 100  # for each seed, and queries for each rival
ADS = 1_000
TOP = 1_000
BATCH_ROWS = 100_000

DECISIONS = 250_000
AD_GROUPS = 20_000  # of a request for a whole account, and so of the page's list
