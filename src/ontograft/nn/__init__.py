"""The only code that imports torch: a BERT whose last block trains, the papers' networks, and their losses."""

from ontograft._util.extras import require

require("train")
