"""A stand-in for the Statement Execution API of Databricks, which runs the SQL on a real local Spark.

The dialect, the types and the errors are Spark's own. The protocol and `information_schema` are written here, from the
API's description. Spark has no keys or grants, so a test inserts those into `information_schema` itself.

Usage: stand_in.py PORT TOKEN FOLDER. It prints "ready" once it listens on loopback.
"""

import json
import re
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pyspark.sql import SparkSession, functions, types

ROUTE = re.compile(r"/api/2\.0/sql/statements/?(?:([\w-]+)(/cancel|/result/chunks/(\d+))?)?")
WAREHOUSE = "warehouse"
CATALOG = "spark_catalog"
CHUNK_ROWS = 1000
MAX_INLINE_BYTES = 25 << 20
TYPE_NAMES = {"integer": "INT", "timestamp_ntz": "TIMESTAMP", "void": "NULL"}
TABLES_OF_TESTS = [
    (
        "key_column_usage (constraint_catalog STRING, constraint_schema STRING, constraint_name STRING,"
        " table_schema STRING, table_name STRING, column_name STRING, ordinal_position INT,"
        " position_in_unique_constraint INT)"
    ),
    (
        "referential_constraints (constraint_schema STRING, constraint_name STRING, unique_constraint_catalog STRING,"
        " unique_constraint_schema STRING, unique_constraint_name STRING)"
    ),
    "table_privileges (grantee STRING, table_schema STRING, table_name STRING, privilege_type STRING)",
]
VIEWS = {
    "tables": ["table_schema", "table_name", "table_type", "table_owner", "comment"],
    "columns": ["table_schema", "table_name", "column_name", "ordinal_position", "full_data_type", "comment"],
}


def literal(value):
    if value is None:
        return "CAST(NULL AS STRING)"
    if isinstance(value, int):
        return str(value)
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def as_text(name, data_type):
    column = functions.col(name)
    match data_type:
        case types.ArrayType() | types.MapType() | types.StructType():
            return functions.to_json(column, {"ignoreNullFields": "false"})
        case types.TimestampType():
            return functions.date_format(column, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")
        case types.TimestampNTZType():
            return functions.date_format(column, "yyyy-MM-dd'T'HH:mm:ss.SSS")
        case types.BinaryType():
            return functions.base64(column)
    return column.cast("string")


def column_info(position, field):
    name = field.dataType.typeName()
    info = {
        "name": field.name,
        "position": position,
        "type_name": TYPE_NAMES.get(name, name.upper()),
        "type_text": field.dataType.simpleString().upper(),
    }
    if isinstance(field.dataType, types.ArrayType | types.MapType | types.StructType):
        # The names of fields keep their case.
        info["type_text"] = field.dataType.simpleString()
    if isinstance(field.dataType, types.DecimalType):
        info |= {"type_precision": field.dataType.precision, "type_scale": field.dataType.scale}
    return info


class Warehouse:
    def __init__(self, folder):
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "2g",
            # The fastest compiler of the JVM, since no query here runs for long.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "spark.local.dir": f"{folder}/scratch",
            "spark.sql.warehouse.dir": f"{folder}/tables",
            "spark.sql.session.timeZone": "UTC",
            # Databricks also casts a text that is inserted into a column of another type.
            "spark.sql.storeAssignmentPolicy": "LEGACY",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.adaptive.enabled": "false",
            # Generated code takes longer to compile than to run.
            "spark.sql.codegen.wholeStage": "false",
        }
        self.spark = SparkSession.builder.master("local[6]").config(map=settings).getOrCreate()
        self.spark.sparkContext.setLogLevel("OFF")
        self.user = self.spark.sql("SELECT current_user()").first()[0]
        self.statements = {}
        self.sessions = {}
        self.rows = {view: {} for view in VIEWS}
        self.changed_schemas = {"default"}
        self.lock = threading.RLock()
        self.spark.sql("CREATE SCHEMA information_schema")
        for table in TABLES_OF_TESTS:
            self.spark.sql(f"CREATE TABLE information_schema.{table}")

    def session(self, schema):
        with self.lock:
            if schema not in self.sessions:
                session = self.spark.newSession()
                session.sql(f"USE `{schema}`")
                session.sql("CREATE TEMPORARY FUNCTION is_account_group_member(g STRING) RETURN g = 'account users'")
                self.sessions[schema] = session
            return self.sessions[schema]

    def describe(self, schema):
        tables = self.rows["tables"][schema] = []
        columns = self.rows["columns"][schema] = []
        for table in self.spark.catalog.listTables(schema):
            self.spark.catalog.refreshTable(f"`{schema}`.`{table.name}`")
            tables.append((schema, table.name, table.tableType, self.user, table.description))
            for position, field in enumerate(self.spark.table(f"`{schema}`.`{table.name}`").schema):
                data_type = field.dataType.simpleString()
                columns.append((schema, table.name, field.name, position, data_type, field.metadata.get("comment")))

    def update_information_schema(self):
        if not self.changed_schemas:
            return
        while self.changed_schemas:
            self.describe(self.changed_schemas.pop())
        for view, names in VIEWS.items():
            rows = [row for of_schema in self.rows[view].values() for row in of_schema]
            # VALUES needs a row.
            rows.append(tuple(0 if name == "ordinal_position" else "" for name in names))
            values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
            query = f"SELECT * FROM VALUES {values} AS t({', '.join(names)})"
            self.spark.sql(f"CREATE OR REPLACE VIEW information_schema.{view} AS {query}")

    def analyse(self, sql, schema):
        session = self.session(schema)
        if "information_schema." in sql:
            with self.lock:
                self.update_information_schema()
                session.catalog.clearCache()
                for table in TABLES_OF_TESTS:
                    session.catalog.refreshTable(f"information_schema.{table.split()[0]}")
                return session.sql(sql)
        frame = session.sql(sql)
        if sql.split()[0].upper() in ("ALTER", "COMMENT", "CREATE", "DROP"):
            with self.lock:
                self.changed_schemas.add(schema)
        return frame

    def result(self, request):
        frame = self.analyse(request["statement"], request.get("schema", "default"))
        fields = frame.schema.fields
        names = [f"c{position}" for position in range(len(fields))]
        row_limit = request.get("row_limit")
        frame = frame.toDF(*names)
        if row_limit is not None:
            frame = frame.limit(row_limit + 1)
        found = frame.select(
            *(as_text(name, field.dataType) for name, field in zip(names, fields, strict=True))
        ).collect()

        rows = []
        size = 0
        for row in found[:row_limit]:
            size += len(json.dumps(row))
            if size > request.get("byte_limit", size):
                break
            if size > MAX_INLINE_BYTES:
                raise ValueError("Inline byte limit exceeded.")
            rows.append(row)
        manifest = {
            "format": "JSON_ARRAY",
            "schema": {"columns": [column_info(position, field) for position, field in enumerate(fields)]},
            "total_row_count": len(rows),
            "truncated": len(rows) < len(found),
        }
        return manifest, rows

    def run(self, statement, request):
        self.spark.sparkContext.setJobGroup(statement["id"], "", interruptOnCancel=True)
        if statement["status"]["state"] == "PENDING":
            statement["status"] = {"state": "RUNNING"}
        try:
            statement["manifest"], statement["rows"] = self.result(request)
            status = {"state": "SUCCEEDED"}
        except Exception as error:  # noqa: BLE001 - Spark's errors have no common class.
            status = {"state": "FAILED", "error": {"error_code": "BAD_REQUEST", "message": str(error)}}
        if statement["status"]["state"] == "RUNNING":
            statement["status"] = status

    def start(self, request):
        statement = {"id": str(uuid.uuid4()), "status": {"state": "PENDING"}}
        self.statements[statement["id"]] = statement
        reply = self.poll(statement)
        threading.Thread(target=self.run, args=(statement, request), daemon=True).start()
        return reply

    def poll(self, statement):
        reply = {"statement_id": statement["id"], "status": statement["status"]}
        if reply["status"]["state"] == "SUCCEEDED":
            reply |= {"manifest": statement["manifest"], "result": self.chunk(statement, 0)}
        return reply

    def chunk(self, statement, index):
        start = index * CHUNK_ROWS
        rows = statement["rows"][start : start + CHUNK_ROWS]
        if not rows:
            return {}
        chunk = {"chunk_index": index, "row_offset": start, "row_count": len(rows), "data_array": rows}
        if start + CHUNK_ROWS < len(statement["rows"]):
            chunk["next_chunk_index"] = index + 1
        return chunk

    def cancel(self, statement):
        if statement["status"]["state"] in ("PENDING", "RUNNING"):
            statement["status"] = {"state": "CANCELED"}
            self.spark.sparkContext._jsc.sc().cancelJobGroupAndFutureJobs(statement["id"])
        return {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.respond(*self.reply())

    def do_POST(self):
        self.respond(*self.reply())

    def reply(self):
        warehouse = self.server.warehouse
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Authorization"] != f"Bearer {self.server.token}":
            return 403, {"error_code": "PERMISSION_DENIED", "message": "Invalid access token."}
        route = ROUTE.fullmatch(self.path)
        if route and not route[1] and self.command == "POST":
            request = json.loads(body)
            if request["warehouse_id"] != WAREHOUSE or request.get("catalog", CATALOG) != CATALOG:
                return 400, {"error_code": "INVALID_PARAMETER_VALUE", "message": "No such warehouse or catalog."}
            return 200, warehouse.start(request)
        statement = route and warehouse.statements.get(route[1])
        if not statement:
            return 404, {"error_code": "NOT_FOUND", "message": "No such statement."}
        if route[2] == "/cancel":
            return 200, warehouse.cancel(statement)
        return 200, warehouse.chunk(statement, int(route[3])) if route[3] else warehouse.poll(statement)

    def respond(self, status, reply):
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    port, token, folder = sys.argv[1:]
    server = Server(("127.0.0.1", int(port)), Handler)
    server.token = token
    server.warehouse = Warehouse(folder)
    print("ready", flush=True)
    server.serve_forever()
