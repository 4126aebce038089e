PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE ledger (
  format INTEGER NOT NULL,
  simulated INTEGER  -- NULL until something is written
);
INSERT INTO ledger VALUES(2,1);
CREATE TABLE nodes (name TEXT PRIMARY KEY, booked_until BIGINT NOT NULL) WITHOUT ROWID;
INSERT INTO nodes VALUES('n1',1798277869);
CREATE TABLE devices (
  id INTEGER PRIMARY KEY, node TEXT NOT NULL, uuid TEXT NOT NULL, parent_uuid TEXT NOT NULL, vendor TEXT NOT NULL,
  model TEXT NOT NULL, profile TEXT NOT NULL,
  UNIQUE (uuid, node)
);
INSERT INTO devices VALUES(1,'n1','GPU-a','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO devices VALUES(2,'n1','GPU-b','','nvidia','NVIDIA A100-SXM4-80GB','');
CREATE TABLE places (
  node TEXT NOT NULL, vendor TEXT NOT NULL, device_index INTEGER NOT NULL, device_id BIGINT NOT NULL, minor INTEGER,
  pci_bus_id TEXT NOT NULL,
  PRIMARY KEY (node, vendor, device_index)
) WITHOUT ROWID;
INSERT INTO places VALUES('n1','nvidia',0,1,0,'00000000:01:00.0');
INSERT INTO places VALUES('n1','nvidia',1,2,1,'00000000:02:00.0');
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  job TEXT NOT NULL, gang TEXT NOT NULL, pod TEXT NOT NULL, pod_uid TEXT NOT NULL, container TEXT NOT NULL,
  container_id TEXT NOT NULL, job_alias TEXT NOT NULL, job_name TEXT NOT NULL, "partition" TEXT NOT NULL,
  qos TEXT NOT NULL, state TEXT NOT NULL, run TEXT NOT NULL UNIQUE, submitted BIGINT, finished INTEGER NOT NULL
);
INSERT INTO runs VALUES(1,'','vision','lab','','7','','','','','','','','','','COMPLETED','slurm/7/1798277857',1798277857,1);
CREATE TABLE groupings (
  id INTEGER PRIMARY KEY, "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  "partition" TEXT NOT NULL, qos TEXT NOT NULL, model TEXT NOT NULL,
  UNIQUE ("cluster", "user", account, namespace, "partition", qos, model)
);
INSERT INTO groupings VALUES(1,'','vision','lab','','','','NVIDIA A100-SXM4-80GB');
INSERT INTO groupings VALUES(2,'','','','','','','NVIDIA A100-SXM4-80GB');
CREATE TABLE spans (
  id INTEGER PRIMARY KEY, kind INTEGER NOT NULL,
  run_id BIGINT NOT NULL,  -- 0 for the fleet's spans
  device_id BIGINT NOT NULL, grouping_id BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  share BIGINT NOT NULL, granted BIGINT NOT NULL, source TEXT NOT NULL,
  bucket_seconds INTEGER NOT NULL,  -- 900, later 3600; 0 if it has no buckets
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT,
  UNIQUE (run_id, device_id, kind, started, source)
);
INSERT INTO spans VALUES(1,0,1,1,1,1798277858,1798277863,1000000,1000000,'slurm',900,5000000,2500000,0,2500000,0,0,5000000,0,1097100,1073741824);
INSERT INTO spans VALUES(2,2,0,1,2,1798277858,1798277869,1000000,0,'',900,11000000,0,0,0,0,0,11000000,0,1457100,NULL);
INSERT INTO spans VALUES(3,2,0,2,2,1798277858,1798277869,1000000,0,'',900,11000000,0,0,0,0,0,8000000,0,466260,NULL);
INSERT INTO spans VALUES(4,3,0,2,2,1798277860,1798277863,1000000,0,'',0,3000000,0,0,0,0,0,0,0,0,NULL);
INSERT INTO spans VALUES(5,1,1,1,1,1798277857,1798277858,1000000,1000000,'slurm',0,1000000,0,0,0,0,0,0,0,0,NULL);
CREATE TABLE buckets (
  seconds INTEGER NOT NULL, span_id BIGINT NOT NULL, started BIGINT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT,
  PRIMARY KEY (seconds, span_id, started)
) WITHOUT ROWID;
INSERT INTO buckets VALUES(900,1,1798277400,5000000,2500000,0,2500000,0,0,5000000,0,1097100,1073741824);
INSERT INTO buckets VALUES(900,2,1798277400,11000000,0,0,0,0,0,11000000,0,1457100,NULL);
INSERT INTO buckets VALUES(900,3,1798277400,11000000,0,0,0,0,0,8000000,0,466260,NULL);
CREATE TABLE days (
  started BIGINT NOT NULL, kind INTEGER NOT NULL, grouping_id BIGINT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL,
  PRIMARY KEY (started, kind, grouping_id)
) WITHOUT ROWID;
INSERT INTO days VALUES(1798243200,0,1,5000000,2500000,0,2500000,0,0,5000000,0,1097100);
INSERT INTO days VALUES(1798243200,1,1,1000000,0,0,0,0,0,0,0,0);
INSERT INTO days VALUES(1798243200,2,2,22000000,0,0,0,0,0,19000000,0,1923360);
INSERT INTO days VALUES(1798243200,3,2,3000000,0,0,0,0,0,0,0,0);
CREATE TABLE imports (
  id BIGINT PRIMARY KEY, source TEXT NOT NULL, origin TEXT NOT NULL, imported BIGINT NOT NULL,
  first_claim BIGINT NOT NULL, last_claim BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  fingerprint TEXT NOT NULL, "cluster" TEXT NOT NULL, options TEXT NOT NULL
);
INSERT INTO imports VALUES(1,'csv','-',1798277869,1,1,1767225600,1767232800,'ee77dab9791fc787f3f7d3d914c32a00dee69f2eecf93966cd6a8dc064b3159e','','csv timezone=UTC columns= map= date-order= shards-per-gpu=0');
CREATE TABLE claims (
  id INTEGER PRIMARY KEY,
  import_id BIGINT NOT NULL,
  replaced_by BIGINT NOT NULL,  -- an import, or 0
  overlap INTEGER NOT NULL,     -- with agents' spans: 0 none, 1 some, 2 some, and their runs have its names
  whole_job INTEGER NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  devices TEXT NOT NULL,        -- a line "SHARE MODEL" for each model
  nodes TEXT NOT NULL,
  "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  job TEXT NOT NULL, gang TEXT NOT NULL, pod TEXT NOT NULL, pod_uid TEXT NOT NULL, container TEXT NOT NULL,
  container_id TEXT NOT NULL, job_alias TEXT NOT NULL, job_name TEXT NOT NULL, "partition" TEXT NOT NULL,
  qos TEXT NOT NULL, state TEXT NOT NULL, run TEXT NOT NULL, submitted BIGINT, finished INTEGER NOT NULL
);
INSERT INTO claims VALUES(1,1,0,0,0,1767225600,1767232800,'2000000 ','','','speech','','','1','','','','','','','','','','','csv/1/@1767225600',NULL,1);
CREATE TABLE fills (
  claim_id BIGINT NOT NULL, place INTEGER NOT NULL, run_id BIGINT NOT NULL, node TEXT NOT NULL, model TEXT NOT NULL,
  share BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  PRIMARY KEY (claim_id, place)
) WITHOUT ROWID;
CREATE TABLE processes (
  ended BIGINT NOT NULL, device_id BIGINT NOT NULL, pid INTEGER NOT NULL, started BIGINT NOT NULL,
  run_id BIGINT NOT NULL, name TEXT NOT NULL, peak_memory_bytes BIGINT, used BIGINT, born BIGINT, device_index INTEGER, estimated INTEGER, xid_times TEXT NOT NULL DEFAULT '', energy_joules DOUBLE PRECISION, utilization_ratio DOUBLE PRECISION, memory_busy_ratio DOUBLE PRECISION, device_utilization_ratio DOUBLE PRECISION, device_memory_busy_ratio DOUBLE PRECISION, device_encoder_ratio DOUBLE PRECISION, device_decoder_ratio DOUBLE PRECISION, sm_clock_mhz DOUBLE PRECISION, memory_clock_mhz DOUBLE PRECISION, pcie_rx_bytes_per_second DOUBLE PRECISION, pcie_tx_bytes_per_second DOUBLE PRECISION, ecc_single_errors DOUBLE PRECISION, ecc_double_errors DOUBLE PRECISION, pcie_replays DOUBLE PRECISION, xid_errors DOUBLE PRECISION, power_slowdown_ratio DOUBLE PRECISION, thermal_slowdown_ratio DOUBLE PRECISION, reliability_slowdown_ratio DOUBLE PRECISION, board_limit_slowdown_ratio DOUBLE PRECISION, low_utilization_slowdown_ratio DOUBLE PRECISION, sync_boost_slowdown_ratio DOUBLE PRECISION, measured_seconds DOUBLE PRECISION,
  PRIMARY KEY (ended, device_id, pid)
) WITHOUT ROWID;
INSERT INTO processes VALUES(1798277862,1,5000000,1798277858,1,'train',1073741824,2000000,1798277857,0,0,'',867.33000000000004094,0.5,0.25,0.5,0.25,0.0,0.0,1410.0,1593.0,524288000.0,131072000.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,4.0);
CREATE TABLE events (
  milliseconds BIGINT NOT NULL,
  id BIGINT NOT NULL,  -- 0 for those of format 1
  node TEXT NOT NULL, kind TEXT NOT NULL, device_uuid TEXT NOT NULL, message TEXT NOT NULL,
  json TEXT NOT NULL,  -- all of it, as the API gives it; '' for those of format 1
  UNIQUE (milliseconds, id, node, kind, device_uuid)
);
INSERT INTO events VALUES(1798277861000,1798277858234001,'n1','device_down','GPU-b','nvidia device 1 is lost or has failed','{"id":"1798277858234001","time":"2026-12-26T09:37:41.000Z","kind":"device_down","device_uuid":"GPU-b","device_index":1,"message":"nvidia device 1 is lost or has failed","holders":null,"violation":null,"rule":null,"code":null,"severity":null,"missed":null}');
INSERT INTO events VALUES(1798277861000,1798277858234002,'n1','incident_opened','GPU-b','nvidia device 1: failure: the driver can no longer reach the device at 00000000:02:00.0; held by nobody','{"id":"1798277858234002","time":"2026-12-26T09:37:41.000Z","kind":"incident_opened","device_uuid":"GPU-b","device_index":1,"message":"nvidia device 1: failure: the driver can no longer reach the device at 00000000:02:00.0; held by nobody","holders":[],"violation":null,"rule":"lost","code":null,"severity":"failure","missed":null}');
INSERT INTO events VALUES(1798277864000,1798277858234003,'n1','device_up','GPU-b','nvidia device 1 is back','{"id":"1798277858234003","time":"2026-12-26T09:37:44.000Z","kind":"device_up","device_uuid":"GPU-b","device_index":1,"message":"nvidia device 1 is back","holders":null,"violation":null,"rule":null,"code":null,"severity":null,"missed":null}');
INSERT INTO events VALUES(1798277864000,1798277858234004,'n1','incident_cleared','GPU-b','nvidia device 1: lost failure cleared; held by nobody','{"id":"1798277858234004","time":"2026-12-26T09:37:44.000Z","kind":"incident_cleared","device_uuid":"GPU-b","device_index":1,"message":"nvidia device 1: lost failure cleared; held by nobody","holders":[],"violation":null,"rule":"lost","code":null,"severity":"failure","missed":null}');
CREATE INDEX runs_by_job ON runs (job) WHERE job <> '';
CREATE INDEX runs_by_alias ON runs (job_alias) WHERE job_alias <> '';
CREATE INDEX runs_by_pod ON runs (pod_uid) WHERE pod_uid <> '';
CREATE INDEX spans_by_end ON spans (ended);
CREATE INDEX spans_to_merge ON spans (ended) WHERE bucket_seconds = 900;
CREATE INDEX claims_by_job ON claims (job, started) WHERE job <> '';
CREATE INDEX claims_by_alias ON claims (job_alias, started) WHERE job_alias <> '';
CREATE INDEX claims_by_pod ON claims (pod_uid) WHERE pod_uid <> '';
CREATE INDEX claims_by_run ON claims (run) WHERE whole_job = 0;
CREATE INDEX claims_replaced ON claims (replaced_by) WHERE replaced_by > 0;
CREATE INDEX claims_to_name ON claims (id) WHERE overlap = 1;
COMMIT;
