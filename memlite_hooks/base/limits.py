"""Every size limit, each well above real use. docs/configuration.md says what happens past one."""

PAYLOAD_BYTES = 32_000_000
# One record of a transcript or an export.
LINE_CHARS = 64_000_000
SYNC_FILE_BYTES = 64_000_000
SETTINGS_FILE_BYTES = 4_000_000

# One prompt or one answer, as the redactor reads it.
TEXT_CHARS = 1_000_000
# Words such as "password" in one text. Each costs the redactor a look at what follows.
SECRET_NAMES = 20_000
# Kept of the redacted text; the middle of a longer one is left out.
STORED_PROMPT_CHARS = 20_000
STORED_RESPONSE_CHARS = 60_000
FILES_PER_MEMORY = 200
FILES_READ = 40
# Parts of one turn, and characters of them all. `distill.bounds` bounds each kind.
PARTS, PART_CHARS = 40, 10_000
# A shell command that is read for a commit message or a cure.
COMMAND_CHARS = 30_000
LABEL_CHARS = 200
# Of a lesson: its triggers of each kind, the length of one, and its evidence.
TRIGGERS, TRIGGER_CHARS, QUOTE_CHARS = 20, 300, 2_000
# The lines of one `add --jsonl`, and their size together.
LESSON_LINES, LESSON_BYTES = 10_000, 32_000_000
# One answer of a note-taker: its size, its lines, and the text of one lesson.
NOTE_TAKER_BYTES, NOTE_TAKER_LINES, NOTED_CHARS = 1_000_000, 200, 1_000
# Read from each end of a command's output, to find a known error.
OUTPUT_CHARS = 15_000
# Read from the start and the end of a prompt to search with.
QUERY_CHARS = 4_000

INJECTIONS = 50
RESULTS, OFFSET = 10_000, 1_000_000
REQUEST_BYTES = 8_000_000
# From 1973 on. A smaller time is most likely in seconds.
EARLIEST_MS, LATEST_MS = 10**11, 10**14
PROMPT_TOKENS, SESSION_TOKENS = 2_000, 10_000_000
DAYS = 36_500
NOTE_TAKER_CALLS, NOTE_TAKER_TOKENS, NOTE_TAKER_SECONDS = 100_000, 1_000_000_000, 3_600
