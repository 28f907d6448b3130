import json
from http.server import BaseHTTPRequestHandler

from numfill.training import fine_tuning as training
from support.files import RUN, headline, lines, manifest, save


def test_an_endpoint_is_sent_the_ids_and_the_end_token_of_training(
    numfill, quick, serve, monkeypatch
):
    trained, sent = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(b'{"choices": [{"text": "3", "finish_reason": "length"}]}')

    fine_tune = training.fine_tune
    monkeypatch.setattr(
        training, "fine_tune", lambda *job: trained.extend(job[1]) or fine_tune(*job)
    )
    rows = save("rows.json", [headline(0, news="It sold 31 tons. So what? " * 99)])
    settings = [
        f"data.train={rows}",
        f"data.eval={rows}",
        "data.drop_eval_overlap=false",
        "data.test=",
    ]
    settings += ["discover.enabled=false", "augment.enabled=false", "prompt.max_tokens=120"]
    settings += ["infer.engine=endpoint", "infer.served_model=m"]
    stopped = numfill(
        "infer", *quick, *settings, f"infer.endpoint.base_url={serve(Handler)}", code=2
    )
    ((row,), (body,)) = trained, sent
    assert (body["prompt"], body["max_tokens"]) == (list(row.prompt), 3)
    assert row.target[-1] in body["stop_token_ids"]
    assert "1 were cut at the token limit" in stopped.err


def test_a_prompt_that_a_server_finds_too_long_costs_only_its_row(numfill, quick, serve):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            too_long = int(self.headers["Content-Length"]) > 2000
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(400 if too_long else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            error = {"error": {"message": "This model's maximum context length is 300 tokens."}}
            self.wfile.write(
                json.dumps(error if too_long else {"choices": [{"text": "7"}]}).encode()
            )

    rows = save("rows.json", [headline(0, news="It sold 31 tons. " * 99), headline(1)])
    settings = ["train.enabled=false", "data.train=", "data.eval=", f"data.test={rows}"]
    settings += ["infer.engine=endpoint", "infer.served_model=m"]
    numfill("infer", *quick, *settings, f"infer.endpoint.base_url={serve(Handler)}")
    assert [row["answer"] for row in lines(RUN / "infer/test.jsonl")] == ["", "7"]
    assert manifest("infer")["details"]["over_context_window"] == 1
