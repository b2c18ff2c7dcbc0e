"""Cross-language retrieval, and models that predict how well it will work. No torch.

After Kishida, Kuriyama, Kando and Eguchi, "Prediction of Performance on Cross-Lingual Information
Retrieval by Regression Models" (NTCIR-4). `study.py` reads from top to bottom as the whole method.
"""
