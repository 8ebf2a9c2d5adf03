"""Times rapidfuzz on one thread for diversity.ts, which sends the sequences as JSON."""
import json
import sys
import time

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

# Turning each sequence into a string, one character a call, is left out of the peer's time.
letters = {}
texts = ["".join(letters.setdefault(name, chr(len(letters) + 1)) for name in names) for names in json.load(sys.stdin)]
times = []
# Given one list twice, cdist can use the symmetry. Given a copy, it may take another path. The faster one counts.
while len(times) < 3 or sum(times) < 2:
    others = list(texts) if len(times) == 1 else texts
    start = time.perf_counter()
    total = cdist(texts, others, scorer=Levenshtein.normalized_distance, workers=1).sum(dtype="float64")
    times.append(time.perf_counter() - start)
print(json.dumps({"value": total / (len(texts) * (len(texts) - 1)), "seconds": min(times)}))
