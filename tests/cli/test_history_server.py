import io
import json
import zipfile

from support.logs import Log
from support.program import PacerTest
from support.servers import serve

API = "/api/v1/applications"


class HistoryServer(PacerTest):
    def setUp(self):
        super().setUp()
        self.logs, self.fetched, self.troubles = {}, [], {}
        self.url = serve(self.addCleanup, self.answer)

    def add(self):
        log = Log()
        self.logs[log.app] = (log.now, log.stage().text())
        return log.app

    def answer(self, _method, path, _headers, _body):
        if path == f"{API}?status=completed":
            listed = [{"id": app, "attempts": [{"startTimeEpoch": at}]} for app, (at, _) in self.logs.items()]
            return 200, {}, json.dumps(listed)
        if not path.startswith(API):
            return 404, {}, ""
        app = path.split("/")[-2]
        self.fetched.append(app)
        if self.troubles.get(app):
            return self.troubles[app].pop(), {}, ""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as bundle:
            bundle.writestr(app, self.logs[app][1])
        return 200, {}, packed.getvalue()

    def test_only_what_is_new_is_fetched(self):
        first = self.add()
        self.json("import", self.url)
        self.assertEqual(self.json("import", self.url)["already_known"], 1)
        second = self.add()
        found = self.json("import", self.url)
        self.assertEqual((found["imported"], found["already_known"]), (1, 1))
        self.assertEqual(self.fetched, [first, second])

    def test_a_busy_server_is_asked_again_and_a_missing_log_stops_nothing(self):
        self.troubles = {self.add(): [503], self.add(): [404]}
        found = self.json("import", self.url)
        self.assertEqual((found["imported"], len(found["skipped"])), (1, 1))
        self.assertEqual(self.json("import", self.url)["imported"], 1)
