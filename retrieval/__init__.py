"""Finding code: chunks, a BM25 index, symbols and ranking."""
