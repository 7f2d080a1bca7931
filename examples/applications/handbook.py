"""Questions on a staff handbook, on the official `ollama` package. It knows nothing of Assay."""

import re

import ollama

PASSAGES = {
    "hours": "The office opens at eight and closes at six.",
    "holiday": "Staff get 28 days of holiday each year.",
    "parking": "Staff park their cars behind the bakery.",
    "lunch": "The canteen serves lunch from noon until two.",
}


def words(text):
    return {word[:4] for word in re.findall(r"\w{4,}", text.lower())}


def retrieve(question):
    best = max(PASSAGES, key=lambda name: len(words(PASSAGES[name]) & words(question)))
    return [{"id": best, "text": PASSAGES[best]}]


def answer(case):
    passages = retrieve(case["question"])
    context = "\n".join(passage["text"] for passage in passages)
    prompt = f"{context}\n\nAnswer in one short sentence: {case['question']}"
    reply = ollama.chat(
        model="llama3.2",
        messages=[{"role": "user", "content": prompt}],
        options={"temperature": 0, "num_predict": 40},
    )
    return {"answer": reply.message.content, "passages": passages}
