"""Remake the logs in this folder by running lm-eval and Inspect against a loopback server.

python -m venv VENV && VENV/bin/pip install 'lm-eval[api]' inspect-ai openai
VENV/bin/python tests/study/logs/make.py
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODEL = "acme/tiny-thinker"
SUMS = [
    {"question": "What is 3 plus 4?", "answer": "007"},
    {"question": "What is 6 times 7?", "answer": "42"},
    {"question": "What is 2 to the 10th?", "answer": "1024"},
]
FORMULAS = [
    {"problem_id": "easy", "ask": "Can x1 and (not x1 or x2) hold?"},
    {"problem_id": "clash", "ask": "Can x1 and not x1 hold?"},
]
REFUSED = "What is 9 minus 1?"
# By a phrase of the question: reasoning, content and finish reason.
REPLIES = {
    "3 plus 4": (None, "<think>\nThree, then four more.\n</think>\nIt is \\boxed{7}.", "stop"),
    "6 times 7": ("Six sevens.\nWait, is it 48?", "I get \\boxed{48}.", "stop"),
    "the 10th": ("Doubling: 2, 4, 8, 16, " * 8, None, "length"),
    "or x2": (None, "x1 = true, x2 = true\nFinal answer: SAT", "stop"),
    "not x1 hold": (None, "x1 = true\nFinal answer: SAT", "stop"),
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = json.dumps(request.get("messages") or request["prompt"])
        reply = next((reply for phrase, reply in REPLIES.items() if phrase in asked), None)
        body = {"error": {"message": "refused"}}
        if reply:
            reasoning, content, finish = reply
            message = {"role": "assistant", "content": content, "reasoning_content": reasoning}
            choice = {"index": 0, "message": message, "text": content, "finish_reason": finish}
            usage = {"prompt_tokens": 11, "completion_tokens": 23, "total_tokens": 34}
            body = {"id": "c", "created": 0, "model": MODEL, "choices": [choice], "usage": usage}
        data = json.dumps(body).encode()
        self.send_response(200 if reply else 400)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def run_lm_eval(url):
    first = {"function": "take_first"}
    boxed = {"function": "regex", "regex_pattern": r"boxed\{(\d+)\}"}
    filters = [{"name": "whole", "filter": [first]}, {"name": "boxed", "filter": [boxed, first]}]
    for task, docs, text, target, model, path, chat in (
        ("sums", SUMS, "question", "answer", "local-chat-completions", "chat/", True),
        ("formulas", FORMULAS, "ask", "problem_id", "local-completions", "", False),
    ):
        Path(f"{task}.jsonl").write_text("".join(json.dumps(doc) + "\n" for doc in docs))
        config = {
            "task": task,
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": f"{task}.jsonl"}},
            "test_split": "test",
            "output_type": "generate_until",
            "doc_to_text": text,
            "doc_to_target": target,
            "repeats": 2,
            "filter_list": filters,
            "metric_list": [{"metric": "exact_match"}],
        }
        Path(f"{task}.yaml").write_text(json.dumps(config))
        settings = f"model={MODEL},base_url={url}/{path}completions,tokenizer_backend=None"
        command = [sys.executable, "-m", "lm_eval", "--model", model, "--tasks", task]
        command += ["--model_args", f"{settings},tokenized_requests=False", "--include_path", "."]
        command += ["--log_samples", "--output_path", "lm-eval"]
        subprocess.run(command + ["--apply_chat_template"] * chat, check=True)
    for results in Path("lm-eval").rglob("results_*.json"):
        # The rest describes the machine.
        whole = json.loads(results.read_text())
        kept = {key: whole[key] for key in ("results", "model_name", "lm_eval_version")}
        results.write_text(json.dumps(kept, indent=2) + "\n")


def run_inspect(url):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import write_eval_log
    from inspect_ai.solver import generate, system_message

    sums = [Sample(input=doc["question"], target=doc["answer"]) for doc in SUMS]
    formulas = [Sample(input=doc["ask"], id=doc["problem_id"]) for doc in FORMULAS]
    for name, samples in (("sums", [*sums, Sample(input=REFUSED)]), ("formulas", formulas)):
        task = Task(samples, solver=[system_message("Be brief."), generate()], name=name, epochs=2)
        model = f"openai-api/local/{MODEL}"
        [log] = eval(task, model, url, log_dir="logs", fail_on_error=False, display="none")
        # Tracebacks and event records name folders of the machine.
        for sample in log.samples:
            sample.events = []
            if sample.error:
                sample.error.traceback = sample.error.traceback_ansi = ""
        for suffix in ("eval", "json") if name == "sums" else ("eval",):
            write_eval_log(log, f"inspect/{name}.{suffix}")


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"LOCAL_API_KEY": "none", "HF_HUB_OFFLINE": "1", "HF_HOME": folder}
        run_lm_eval(f"http://127.0.0.1:{server.server_port}/v1")
        run_inspect(f"http://127.0.0.1:{server.server_port}/v1")
        for harness in ("lm-eval", "inspect"):
            shutil.rmtree(HERE / harness, ignore_errors=True)
            shutil.copytree(harness, HERE / harness)
