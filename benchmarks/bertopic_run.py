"""BERTopic on the sentence of each mention, with k-means. `speed.py` runs this in BERTopic's own environment."""

import json
import sys
from pathlib import Path

from bertopic import BERTopic
from sklearn.cluster import KMeans

types, *files = sys.argv[1:]
sentences = [json.loads(line)["text"] for file in files for line in Path(file).read_text("utf-8").split("\n") if line]
clusterer = KMeans(int(types), random_state=0)
model = BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2", hdbscan_model=clusterer)
topics, _ = model.fit_transform(sentences)
print(f"{len(set(topics))} topics in {len(topics)} sentences")
