PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE billed (
  for_month BIGINT NOT NULL,   -- the start of a closing
  billed_in BIGINT NOT NULL,   -- the same, or for an adjustment that of a later one
  rolled_up INTEGER NOT NULL,  -- 1 for the sums of the other rows, by the fields of `groupings`
  kind INTEGER NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL, source TEXT NOT NULL, per_hour BIGINT,
  "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  job TEXT NOT NULL, gang TEXT NOT NULL, pod TEXT NOT NULL, pod_uid TEXT NOT NULL, container TEXT NOT NULL,
  container_id TEXT NOT NULL, job_alias TEXT NOT NULL, job_name TEXT NOT NULL, "partition" TEXT NOT NULL,
  qos TEXT NOT NULL, state TEXT NOT NULL, run TEXT NOT NULL, node TEXT NOT NULL, device TEXT NOT NULL,
  model TEXT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT
, gang_wait BIGINT);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1769889600,1769900400,'csv',4000000,'north','climate','science','','400','','','','','','','=SUM(A1), ''ø'' \ 訓練','','','','csv/400/@1769889600','','','H100',21600000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1768176000,1768190400,'csv',1000000,'north','','science','','401','','','','','','','','','','','csv/401/@1768176000','','','',7200000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1768176000,1768190400,'csv',1000000,'north','','science','','','','','','','','','','','','','','','','',7200000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1769889600,1769900400,'csv',4000000,'north','climate','science','','','','','','','','','','','','','','','','H100',21600000000,0,0,0,0,0,0,0,0,NULL,NULL);
CREATE TABLE buckets (
  seconds INTEGER NOT NULL, span_id BIGINT NOT NULL, started BIGINT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT,
  PRIMARY KEY (seconds, span_id, started)
) WITHOUT ROWID;
INSERT INTO "buckets" VALUES(900,1,1798845300,10000000,8600000,0,1400000,0,0,10000000,0,5478496,65498251264);
INSERT INTO "buckets" VALUES(900,2,1798845300,10000000,0,10000000,0,0,0,10000000,0,847504,0);
INSERT INTO "buckets" VALUES(900,3,1798845300,0,0,0,0,1000000,0,0,0,0,1073741824);
INSERT INTO "buckets" VALUES(900,4,1798845300,4285710,0,0,0,0,0,4285710,0,513355,1073741824);
INSERT INTO "buckets" VALUES(900,5,1798845300,10000000,0,0,0,0,0,10000000,0,5478496,NULL);
INSERT INTO "buckets" VALUES(900,6,1798845300,10000000,0,0,0,0,0,10000000,0,847504,NULL);
INSERT INTO "buckets" VALUES(900,7,1798845300,10000000,0,0,0,0,0,10000000,0,1197840,NULL);
INSERT INTO "buckets" VALUES(900,8,1798845300,10000000,0,0,0,0,0,10000000,0,540960,NULL);
INSERT INTO "buckets" VALUES(900,9,1798845300,10000000,0,0,0,0,0,10000000,0,540960,NULL);
INSERT INTO "buckets" VALUES(900,10,1798845300,10000000,0,0,0,0,0,2000000,0,61080,NULL);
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
INSERT INTO "claims" VALUES(1,1,0,0,0,1769889600,1769918400,'2000000 H100','','north','climate','science','','400','','','','','','','=SUM(A1), ''ø'' \ 訓練','','','','csv/400/@1769889600',NULL,1);
INSERT INTO "claims" VALUES(2,1,0,0,0,1768176000,1768190400,'500000 ','','north','','science','','401','','','','','','','','','','','csv/401/@1768176000',NULL,1);
INSERT INTO "claims" VALUES(3,2,0,0,0,1768435200,1768446000,'1000000 H100','','north','climate','science','','402','','','','','','','','','','','csv/402/@1768435200',NULL,1);
CREATE TABLE closings (
  started BIGINT PRIMARY KEY, ended BIGINT NOT NULL, month TEXT NOT NULL, currency TEXT NOT NULL,
  had_prices INTEGER NOT NULL, closed BIGINT NOT NULL
);
INSERT INTO "closings" VALUES(1767222000,1769900400,'2026-01','EUR',1,1798845807);
CREATE TABLE days (
  started BIGINT NOT NULL, kind INTEGER NOT NULL, grouping_id BIGINT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL,
  PRIMARY KEY (started, kind, grouping_id)
) WITHOUT ROWID;
INSERT INTO "days" VALUES(1798761600,0,1,10000000,8600000,0,1400000,0,0,10000000,0,5478496);
INSERT INTO "days" VALUES(1798761600,0,2,10000000,0,10000000,0,0,0,10000000,0,847504);
INSERT INTO "days" VALUES(1798761600,0,3,0,0,0,0,1000000,0,0,0,0);
INSERT INTO "days" VALUES(1798761600,0,4,4285710,0,0,0,0,0,4285710,0,513355);
INSERT INTO "days" VALUES(1798761600,2,5,20000000,0,0,0,0,0,20000000,0,6326000);
INSERT INTO "days" VALUES(1798761600,2,6,40000000,0,0,0,0,0,32000000,0,2340840);
INSERT INTO "days" VALUES(1798761600,3,6,8000000,0,0,0,0,0,0,0,0);
CREATE TABLE deliveries (
  topic TEXT NOT NULL, ended BIGINT NOT NULL, started BIGINT NOT NULL, destination TEXT NOT NULL,
  progress INTEGER NOT NULL,  -- 0 begun, 1 handed over but not confirmed, 2 sent
  changed BIGINT NOT NULL, idempotency_key TEXT NOT NULL,
  PRIMARY KEY (topic, ended, started, destination)
) WITHOUT ROWID;
CREATE TABLE devices (
  id INTEGER PRIMARY KEY, node TEXT NOT NULL, uuid TEXT NOT NULL, parent_uuid TEXT NOT NULL, vendor TEXT NOT NULL,
  model TEXT NOT NULL, profile TEXT NOT NULL,
  UNIQUE (uuid, node)
);
INSERT INTO "devices" VALUES(1,'gpu01','GPU-a','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(2,'gpu01','GPU-b','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(3,'gpu01','GPU-c','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO "devices" VALUES(4,'gpu01','GPU-d','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO "devices" VALUES(5,'gpu01','GPU-e','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO "devices" VALUES(6,'gpu01','GPU-f','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO "devices" VALUES(7,'gpu01','MIG-half','GPU-c','nvidia','NVIDIA A100-SXM4-80GB','3g.40gb');
CREATE TABLE dropped_spans (id BIGINT PRIMARY KEY, revision BIGINT NOT NULL);
CREATE TABLE event_arrivals (newest BIGINT NOT NULL);
INSERT INTO "event_arrivals" VALUES(1);
CREATE TABLE events (
  milliseconds BIGINT NOT NULL,
  id BIGINT NOT NULL,  -- 0 for those of format 1
  node TEXT NOT NULL, kind TEXT NOT NULL, device_uuid TEXT NOT NULL, message TEXT NOT NULL,
  json TEXT NOT NULL, revision BIGINT NOT NULL DEFAULT 0, arrival BIGINT,  -- all of it, as the API gives it; '' for those of format 1
  UNIQUE (milliseconds, id, node, kind, device_uuid)
);
INSERT INTO "events" VALUES(1798845803985,1798845804026001,'gpu01','violation','GPU-a','nvidia device 0: 636 W, above the limit of 300; held by vision (job 7)','{"id":"1798845804026001","time":"2027-01-01T23:23:23.985Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: 636 W, above the limit of 300; held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"power","value":636,"limit":300,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326377,NULL);
INSERT INTO "events" VALUES(1798845803985,1798845804026002,'gpu01','violation','GPU-d','nvidia device 3: 12 retired pages, above the limit of 10; held by nobody','{"id":"1798845804026002","time":"2027-01-01T23:23:23.985Z","kind":"violation","device_uuid":"GPU-d","device_index":3,"message":"nvidia device 3: 12 retired pages, above the limit of 10; held by nobody","holders":[],"violation":{"condition":"retired_pages","value":12,"limit":10,"double_bit_pages":2,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326378,NULL);
INSERT INTO "events" VALUES(1798845805003,1798845804026003,'gpu01','device_down','GPU-a','nvidia device 0 is lost or has failed','{"id":"1798845804026003","time":"2027-01-01T23:23:25.003Z","kind":"device_down","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0 is lost or has failed","holders":null,"violation":null,"rule":null,"code":null,"severity":null,"missed":null}',1798846683326383,NULL);
INSERT INTO "events" VALUES(1798845804860,1798845804026004,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026004","time":"2027-01-01T23:23:24.860Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326379,NULL);
INSERT INTO "events" VALUES(1798845804860,1798845804026005,'gpu01','incident_opened','GPU-a','nvidia device 0: failure: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026005","time":"2027-01-01T23:23:24.860Z","kind":"incident_opened","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: failure: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":null,"rule":"xid","code":48,"severity":"failure","missed":null}',1798846683326380,NULL);
INSERT INTO "events" VALUES(1798845804860,1798845804026006,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026006","time":"2027-01-01T23:23:24.860Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326381,NULL);
INSERT INTO "events" VALUES(1798845804860,1798845804026007,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026007","time":"2027-01-01T23:23:24.860Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326382,NULL);
INSERT INTO "events" VALUES(1798845806004,1798845804026008,'gpu01','device_down','GPU-f','nvidia device 5 is lost or has failed','{"id":"1798845804026008","time":"2027-01-01T23:23:26.004Z","kind":"device_down","device_uuid":"GPU-f","device_index":5,"message":"nvidia device 5 is lost or has failed","holders":null,"violation":null,"rule":null,"code":null,"severity":null,"missed":null}',1798846683326395,NULL);
INSERT INTO "events" VALUES(1798845806004,1798845804026009,'gpu01','incident_opened','GPU-f','nvidia device 5: failure: the driver can no longer reach the device at 00000000:06:00.0; held by nobody','{"id":"1798845804026009","time":"2027-01-01T23:23:26.004Z","kind":"incident_opened","device_uuid":"GPU-f","device_index":5,"message":"nvidia device 5: failure: the driver can no longer reach the device at 00000000:06:00.0; held by nobody","holders":[],"violation":null,"rule":"lost","code":null,"severity":"failure","missed":null}',1798846683326396,NULL);
INSERT INTO "events" VALUES(1798845806837,1798845804026010,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026010","time":"2027-01-01T23:23:26.837Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326409,NULL);
INSERT INTO "events" VALUES(1798845806837,1798845804026011,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026011","time":"2027-01-01T23:23:26.837Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326410,NULL);
INSERT INTO "events" VALUES(1798845806837,1798845804026012,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026012","time":"2027-01-01T23:23:26.837Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326411,NULL);
INSERT INTO "events" VALUES(1798845808834,1798845804026013,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026013","time":"2027-01-01T23:23:28.834Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326423,NULL);
INSERT INTO "events" VALUES(1798845808835,1798845804026014,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026014","time":"2027-01-01T23:23:28.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326424,NULL);
INSERT INTO "events" VALUES(1798845808835,1798845804026015,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026015","time":"2027-01-01T23:23:28.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326425,NULL);
INSERT INTO "events" VALUES(1798845810835,1798845804026016,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026016","time":"2027-01-01T23:23:30.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326437,NULL);
INSERT INTO "events" VALUES(1798845810835,1798845804026017,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026017","time":"2027-01-01T23:23:30.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326438,NULL);
INSERT INTO "events" VALUES(1798845810835,1798845804026018,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026018","time":"2027-01-01T23:23:30.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326439,NULL);
INSERT INTO "events" VALUES(1798845812834,1798845804026019,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026019","time":"2027-01-01T23:23:32.834Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326452,NULL);
INSERT INTO "events" VALUES(1798845812834,1798845804026020,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026020","time":"2027-01-01T23:23:32.834Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326453,NULL);
INSERT INTO "events" VALUES(1798845812834,1798845804026021,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026021","time":"2027-01-01T23:23:32.834Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',1798846683326454,NULL);
CREATE TABLE fills (
  claim_id BIGINT NOT NULL, place INTEGER NOT NULL, run_id BIGINT NOT NULL, node TEXT NOT NULL, model TEXT NOT NULL,
  share BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  PRIMARY KEY (claim_id, place)
) WITHOUT ROWID;
CREATE TABLE gang_names (run TEXT PRIMARY KEY, gang TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE gangs_tracked (started BIGINT PRIMARY KEY, ended BIGINT NOT NULL);
CREATE TABLE groupings (
  id INTEGER PRIMARY KEY, "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  "partition" TEXT NOT NULL, qos TEXT NOT NULL, model TEXT NOT NULL,
  UNIQUE ("cluster", "user", account, namespace, "partition", qos, model)
);
INSERT INTO "groupings" VALUES(1,'north','vision','research','','batch','normal','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(2,'north','speech','research','','','','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(3,'north','guest','','','','','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(4,'north','speech','','','','','NVIDIA A100-SXM4-80GB');
INSERT INTO "groupings" VALUES(5,'','','','','','','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(6,'','','','','','','NVIDIA A100-SXM4-80GB');
CREATE TABLE imports (
  id BIGINT PRIMARY KEY, source TEXT NOT NULL, origin TEXT NOT NULL, imported BIGINT NOT NULL,
  first_claim BIGINT NOT NULL, last_claim BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  fingerprint TEXT NOT NULL, "cluster" TEXT NOT NULL, options TEXT NOT NULL
);
INSERT INTO "imports" VALUES(1,'csv','jobs.csv',1798845806,1,2,1768176000,1769918400,'57134984995dc4288a376b0c723617f04980a68cd96e92f5527a903a5dffdbc0','north','csv timezone=Europe/Oslo columns= map= date-order= shards-per-gpu=0');
INSERT INTO "imports" VALUES(2,'csv','late.csv',1798845807,3,3,1768435200,1768446000,'1984192a88714919aaabf629f8a18df495be22d06a2c26e274b37ca4ec47d035','north','csv timezone=Europe/Oslo columns= map= date-order= shards-per-gpu=0');
CREATE TABLE ledger (
  format INTEGER NOT NULL,
  simulated INTEGER  -- NULL until something is written
);
INSERT INTO "ledger" VALUES(4,1);
CREATE TABLE lineage (name TEXT NOT NULL, revision BIGINT NOT NULL);
INSERT INTO "lineage" VALUES('63b122bac90cdd99bfb800e26a4fbdd4',1798846683326454);
CREATE TABLE nodes (name TEXT PRIMARY KEY, booked_until BIGINT NOT NULL) WITHOUT ROWID;
INSERT INTO "nodes" VALUES('gpu01',1798845813);
CREATE TABLE origins (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, revision BIGINT NOT NULL, complete_revision BIGINT NOT NULL,
  complete_until BIGINT NOT NULL
);
CREATE TABLE places (
  node TEXT NOT NULL, vendor TEXT NOT NULL, device_index INTEGER NOT NULL, device_id BIGINT NOT NULL, minor INTEGER,
  pci_bus_id TEXT NOT NULL,
  PRIMARY KEY (node, vendor, device_index)
) WITHOUT ROWID;
INSERT INTO "places" VALUES('gpu01','nvidia',0,1,0,'00000000:01:00.0');
INSERT INTO "places" VALUES('gpu01','nvidia',1,2,1,'00000000:02:00.0');
INSERT INTO "places" VALUES('gpu01','nvidia',2,3,2,'00000000:03:00.0');
INSERT INTO "places" VALUES('gpu01','nvidia',3,4,3,'00000000:04:00.0');
INSERT INTO "places" VALUES('gpu01','nvidia',4,5,4,'00000000:05:00.0');
INSERT INTO "places" VALUES('gpu01','nvidia',5,6,5,'00000000:06:00.0');
CREATE TABLE processes (
  ended BIGINT NOT NULL, device_id BIGINT NOT NULL, pid INTEGER NOT NULL, started BIGINT NOT NULL,
  run_id BIGINT NOT NULL, name TEXT NOT NULL, peak_memory_bytes BIGINT, used BIGINT, born BIGINT, device_index INTEGER, estimated INTEGER, xid_times TEXT NOT NULL DEFAULT '', energy_joules DOUBLE PRECISION, utilization_ratio DOUBLE PRECISION, memory_busy_ratio DOUBLE PRECISION, device_utilization_ratio DOUBLE PRECISION, device_memory_busy_ratio DOUBLE PRECISION, device_encoder_ratio DOUBLE PRECISION, device_decoder_ratio DOUBLE PRECISION, sm_clock_mhz DOUBLE PRECISION, memory_clock_mhz DOUBLE PRECISION, pcie_rx_bytes_per_second DOUBLE PRECISION, pcie_tx_bytes_per_second DOUBLE PRECISION, ecc_single_errors DOUBLE PRECISION, ecc_double_errors DOUBLE PRECISION, pcie_replays DOUBLE PRECISION, xid_errors DOUBLE PRECISION, power_slowdown_ratio DOUBLE PRECISION, thermal_slowdown_ratio DOUBLE PRECISION, reliability_slowdown_ratio DOUBLE PRECISION, board_limit_slowdown_ratio DOUBLE PRECISION, low_utilization_slowdown_ratio DOUBLE PRECISION, sync_boost_slowdown_ratio DOUBLE PRECISION, measured_seconds DOUBLE PRECISION, revision BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (ended, device_id, pid)
) WITHOUT ROWID;
INSERT INTO "processes" VALUES(1798845805,1,5000001,1798845803,1,'python',1073741824,200000,1798845803,0,0,'1798845804 1798845804 1798845804',7.405866666666666731e+01,0.1,0.05,0.9,0.45,0.0,0.0,1980.0,2619.0,943718400.0,235929600.0,0.0,0.0,0.0,3.0,0.0,0.0,0.0,0.0,0.0,0.0,2.0,1798846683326397);
INSERT INTO "processes" VALUES(1798845809,1,5004097,1798845807,1,'python',1073741824,200000,1798845807,0,0,'1798845808 1798845808 1798845808',1.33325333333333333034e+02,0.1,0.05,0.9,0.45,0.0,0.0,1980.0,2619.0,891289600.0,222822400.0,0.0,0.0,0.0,3.0,0.0,0.0,0.0,0.0,0.0,0.0,2.0,1798846683326440);
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  job TEXT NOT NULL, gang TEXT NOT NULL, pod TEXT NOT NULL, pod_uid TEXT NOT NULL, container TEXT NOT NULL,
  container_id TEXT NOT NULL, job_alias TEXT NOT NULL, job_name TEXT NOT NULL, "partition" TEXT NOT NULL,
  qos TEXT NOT NULL, state TEXT NOT NULL, run TEXT NOT NULL UNIQUE, submitted BIGINT, finished INTEGER NOT NULL
, revision BIGINT NOT NULL DEFAULT 0);
INSERT INTO "runs" VALUES(1,'north','vision','research','','7','','','','','','','train','batch','normal','RUNNING','slurm/north/7/1798845803',1798845803,0,1798846683326363);
INSERT INTO "runs" VALUES(2,'north','speech','research','','8','','','','','','','tune','','','RUNNING','slurm/north/8/1798845803',1798845803,0,1798846683326364);
INSERT INTO "runs" VALUES(3,'north','guest','','','','','','','','','','','','','','user/gpu01/guest',NULL,0,1798846683326365);
INSERT INTO "runs" VALUES(4,'north','speech','','','','','','','','','','','','','','user/gpu01/speech',NULL,0,1798846683326366);
CREATE TABLE shortfalls (
  run TEXT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  gang TEXT NOT NULL,  -- with its namespace; also that of a controller's pods
  PRIMARY KEY (run, started)
) WITHOUT ROWID;
CREATE TABLE skipped_revisions (before_skip BIGINT PRIMARY KEY, after_skip BIGINT NOT NULL);
INSERT INTO "skipped_revisions" VALUES(0,1798846683326362);
CREATE TABLE snapshots (
  node TEXT PRIMARY KEY, taken BIGINT NOT NULL, received BIGINT NOT NULL, silent_from BIGINT NOT NULL,
  machine TEXT NOT NULL,      -- its first device's UUID, which tells two nodes of one name apart
  troubled INTEGER NOT NULL,  -- a device or a collector has something wrong
  digest TEXT NOT NULL,       -- JSON of what the whole cluster's views need
  whole BLOB NOT NULL         -- the JSON that was shipped, in gzip
);
CREATE TABLE spans (
  id INTEGER PRIMARY KEY, kind INTEGER NOT NULL,
  run_id BIGINT NOT NULL,  -- 0 for the fleet's spans
  device_id BIGINT NOT NULL, grouping_id BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  share BIGINT NOT NULL, granted BIGINT NOT NULL, source TEXT NOT NULL,
  bucket_seconds INTEGER NOT NULL,  -- 900, later 3600; 0 if it has no buckets
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT, revision BIGINT NOT NULL DEFAULT 0, rewritten BIGINT NOT NULL DEFAULT 0, origin_id BIGINT NOT NULL DEFAULT 0, origin_span BIGINT NOT NULL DEFAULT 0,
  UNIQUE (run_id, device_id, kind, started, source)
);
INSERT INTO "spans" VALUES(1,0,1,1,1,1798845803,1798845813,1000000,1000000,'slurm',900,10000000,8600000,0,1400000,0,0,10000000,0,5478496,65498251264,1798846683326441,1798846683326367,0,0);
INSERT INTO "spans" VALUES(2,0,2,2,2,1798845803,1798845813,1000000,1000000,'slurm',900,10000000,0,10000000,0,0,0,10000000,0,847504,0,1798846683326442,1798846683326368,0,0);
INSERT INTO "spans" VALUES(3,0,3,2,3,1798845803,1798845813,0,0,'process',900,0,0,0,0,1000000,0,0,0,0,1073741824,1798846683326443,1798846683326369,0,0);
INSERT INTO "spans" VALUES(4,0,4,7,4,1798845803,1798845813,428571,428571,'process',900,4285710,0,0,0,0,0,4285710,0,513355,1073741824,1798846683326444,1798846683326370,0,0);
INSERT INTO "spans" VALUES(5,2,0,1,5,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,5478496,NULL,1798846683326446,1798846683326371,0,0);
INSERT INTO "spans" VALUES(6,2,0,2,5,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,847504,NULL,1798846683326447,1798846683326372,0,0);
INSERT INTO "spans" VALUES(7,2,0,3,6,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,1197840,NULL,1798846683326448,1798846683326373,0,0);
INSERT INTO "spans" VALUES(8,2,0,4,6,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,540960,NULL,1798846683326449,1798846683326374,0,0);
INSERT INTO "spans" VALUES(9,2,0,5,6,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,540960,NULL,1798846683326450,1798846683326375,0,0);
INSERT INTO "spans" VALUES(10,2,0,6,6,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,2000000,0,61080,NULL,1798846683326451,1798846683326376,0,0);
INSERT INTO "spans" VALUES(11,3,0,6,6,1798845805,1798845813,1000000,0,'',0,8000000,0,0,0,0,0,0,0,0,NULL,1798846683326445,1798846683326388,0,0);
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
CREATE INDEX runs_by_revision ON runs (revision);
CREATE INDEX spans_by_revision ON spans (revision);
CREATE INDEX events_by_revision ON events (revision);
CREATE INDEX processes_by_revision ON processes (revision);
CREATE INDEX dropped_spans_by_revision ON dropped_spans (revision);
CREATE INDEX spans_by_origin ON spans (origin_id, origin_span) WHERE origin_id > 0;
CREATE INDEX spans_unwatched ON spans (device_id, started) WHERE kind = 1;
CREATE INDEX devices_by_node ON devices (node);
CREATE INDEX processes_by_run ON processes (run_id);
CREATE INDEX events_of_faults ON events (milliseconds)
  WHERE kind IN ('device_down', 'device_up', 'incident_opened', 'incident_cleared');
CREATE INDEX events_by_arrival ON events (arrival);
CREATE INDEX history_by_end ON spans (ended) WHERE source = 'prometheus';
CREATE INDEX history_by_device ON spans (device_id, ended) WHERE source = 'prometheus';
CREATE INDEX devices_by_parent ON devices (parent_uuid) WHERE parent_uuid <> '';
CREATE INDEX billed_by_month ON billed (for_month, rolled_up, billed_in, ended);
CREATE INDEX shortfalls_by_end ON shortfalls (ended);
COMMIT;
