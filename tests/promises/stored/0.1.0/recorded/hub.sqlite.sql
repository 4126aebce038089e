PRAGMA journal_mode = delete;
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
INSERT INTO "billed" VALUES(1767222000,1767222000,0,0,1767484800,1767513600,'slurm',4000000,'north','vision','research','','100','','','','','','','work-100','batch','normal','COMPLETED','slurm/north/100/1767484000','old1','GPU-0','NVIDIA H100 80GB HBM3',28800000000,25920000000,0,2880000000,0,0,28800000000,0,8000000000,75161927680,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,2,1767484800,1767513600,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-0','NVIDIA H100 80GB HBM3',28800000000,0,0,0,0,0,28800000000,0,8000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,0,1767571200,1767578400,'slurm',4000000,'north','speech','research','','101','','','','','','','work-101','batch','normal','FAILED','slurm/north/101/1767484000','old1','GPU-0','NVIDIA H100 80GB HBM3',7200000000,0,7200000000,0,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,0,1767571200,1767592800,'slurm',4000000,'north','vision','research','','102','','','','','','90_1','work-102','batch','normal','COMPLETED','slurm/north/102/1767484000','old1','GPU-1','NVIDIA H100 80GB HBM3',21600000000,3240000000,0,18360000000,0,0,21600000000,0,6000000000,75161927680,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,0,1767571200,1767578400,'slurm',5000000,'north','speech','research','','103','','','','','','','work-103','batch','high','COMPLETED','slurm/north/103/1767484000','old1','GPU-2','NVIDIA H100 80GB HBM3',7200000000,720000000,0,6480000000,0,0,7200000000,0,2000000000,75161927680,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,0,1767571200,1767578400,'slurm',4000000,'north','vision','research','','104','','','','','','','work-104','batch','normal','COMPLETED','slurm/north/104/1767484000','old1','GPU-3','NVIDIA H100 80GB HBM3',7200000000,6480000000,0,720000000,0,0,7200000000,720000000,2000000000,75161927680,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,0,1767571200,1767578400,'slurm',4000000,'north','vision','research','','104','','','','','','','work-104','batch','normal','COMPLETED','slurm/north/104/1767484000','old1','GPU-4','NVIDIA H100 80GB HBM3',7200000000,0,0,7200000000,0,0,7200000000,0,2000000000,75161927680,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,0,1767571200,1767574800,'slurm',4000000,'north','vision','research','lab','105','ring','ring-0','0b9d','main','c0ffee','','work-105','batch','normal','COMPLETED','slurm/north/105/1767484000','old1','GPU-5','NVIDIA H100 80GB HBM3',3600000000,1080000000,0,2520000000,0,1080000000,3600000000,0,1000000000,4294967296,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,0,1767571200,1767578400,'slurm',4000000,'north','guest','research','','106','','','','','','','work-106','batch','normal','COMPLETED','slurm/north/106/1767484000','old1','GPU-3','NVIDIA H100 80GB HBM3',0,0,0,0,720000000,0,0,0,0,75161927680,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1767582000,1767585600,'slurm',4000000,'north','climate','research','','107','','','','','','','work-107','batch','normal','COMPLETED','slurm/north/107/1767484000','old1','GPU-0','NVIDIA H100 80GB HBM3',3600000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,2,1767571200,1767578400,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-0','NVIDIA H100 80GB HBM3',7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,2,1767571200,1767592800,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-1','NVIDIA H100 80GB HBM3',21600000000,0,0,0,0,0,21600000000,0,6000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,2,1767571200,1767578400,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-2','NVIDIA H100 80GB HBM3',7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,2,1767571200,1767578400,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-3','NVIDIA H100 80GB HBM3',7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,2,1767571200,1767578400,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-4','NVIDIA H100 80GB HBM3',7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,2,1767571200,1767578400,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-5','NVIDIA H100 80GB HBM3',7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,2,1767571200,1767578400,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-6','NVIDIA H100 80GB HBM3',7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,3,1767571200,1767578400,'',NULL,'','','','','','','','','','','','','','','','','old1','GPU-6','NVIDIA H100 80GB HBM3',7200000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,4,1768910400,1768912500,'prometheus',NULL,'','','','','','','','','','','','','','','','','old3','GPU-h','NVIDIA H100 80GB HBM3',2100000000,1050000000,0,1050000000,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1768910400,1768912500,'prometheus',4000000,'north','','','web','','','serve','','','','','','','','','prometheus/north/pod/web/serve','old3','GPU-h','NVIDIA H100 80GB HBM3',2100000000,1050000000,0,1050000000,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1768003200,1768006800,'sacct',5000000,'north','speech','product','','301','','','','','','300_1','sweep','batch','high','REQUEUED','slurm/north/301/1768000000','old2','','h100',14400000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1768010400,1768017600,'sacct',5000000,'north','speech','product','','301','','','','','','300_1','sweep','batch','high','COMPLETED','slurm/north/301/1768007000','old2','','h100',28800000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1768093200,1768118400,'sacct',0,'north','speech','product','','302','','','','','','','probe','debug','normal','FAILED','slurm/north/302/1768090000','old2','','a100',10799989200,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1767484800,1767513600,'sacct',4000000,'north','vision','research','','100','','','','','','','work-100','batch','normal','COMPLETED','slurm/north/100/1767484000','old2','','h100',28800000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1767513600,1767517200,'sacct',4000000,'north','vision','research','','100','','','','','','','work-100','batch','normal','COMPLETED','slurm/north/100/1767484000','old1','','h100',3600000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1767513600,1767517200,'sacct',4000000,'north','vision','research','','100','','','','','','','work-100','batch','normal','COMPLETED','slurm/north/100/1767484000','old2','','h100',3600000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1769889600,1769900400,'csv',4000000,'north','climate','science','','400','','','','','','','=SUM(A1), ''ø'' \ 訓練','','','','csv/400/@1769889600','','','H100',21600000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,0,1,1768176000,1768190400,'csv',1000000,'north','','science','','401','','','','','','','','','','','csv/401/@1768176000','','','',7200000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,0,1767571200,1767578400,'slurm',4000000,'north','guest','research','','','','','','','','','','batch','normal','','','','','NVIDIA H100 80GB HBM3',0,0,0,0,720000000,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,0,1767571200,1767578400,'slurm',4000000,'north','speech','research','','','','','','','','','','batch','normal','','','','','NVIDIA H100 80GB HBM3',7200000000,0,7200000000,0,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,0,1767484800,1767592800,'slurm',4000000,'north','vision','research','','','','','','','','','','batch','normal','','','','','NVIDIA H100 80GB HBM3',64800000000,35640000000,0,29160000000,0,0,64800000000,720000000,18000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,0,1767571200,1767574800,'slurm',4000000,'north','vision','research','lab','','','','','','','','','batch','normal','','','','','NVIDIA H100 80GB HBM3',3600000000,1080000000,0,2520000000,0,1080000000,3600000000,0,1000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,0,1767571200,1767578400,'slurm',5000000,'north','speech','research','','','','','','','','','','batch','high','','','','','NVIDIA H100 80GB HBM3',7200000000,720000000,0,6480000000,0,0,7200000000,0,2000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1768093200,1768118400,'sacct',0,'north','speech','product','','','','','','','','','','debug','normal','','','','','a100',10799989200,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1768176000,1768190400,'csv',1000000,'north','','science','','','','','','','','','','','','','','','','',7200000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1768910400,1768912500,'prometheus',4000000,'north','','','web','','','','','','','','','','','','','','','NVIDIA H100 80GB HBM3',2100000000,1050000000,0,1050000000,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1767582000,1767585600,'slurm',4000000,'north','climate','research','','','','','','','','','','batch','normal','','','','','NVIDIA H100 80GB HBM3',3600000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1769889600,1769900400,'csv',4000000,'north','climate','science','','','','','','','','','','','','','','','','H100',21600000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1767484800,1767517200,'sacct',4000000,'north','vision','research','','','','','','','','','','batch','normal','','','','','h100',36000000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,1,1768003200,1768017600,'sacct',5000000,'north','speech','product','','','','','','','','','','batch','high','','','','','h100',43200000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,2,1767484800,1767592800,'',NULL,'','','','','','','','','','','','','','','','','','','NVIDIA H100 80GB HBM3',93600000000,0,0,0,0,0,93600000000,0,26000000000,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,3,1767571200,1767578400,'',NULL,'','','','','','','','','','','','','','','','','','','NVIDIA H100 80GB HBM3',7200000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1767222000,1,4,1768910400,1768912500,'prometheus',NULL,'','','','','','','','','','','','','','','','','','','NVIDIA H100 80GB HBM3',2100000000,1050000000,0,1050000000,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1769900400,1769900400,0,1,1769900400,1769918400,'csv',3500000,'north','climate','science','','400','','','','','','','=SUM(A1), ''ø'' \ 訓練','','','','csv/400/@1769889600','','','H100',36000000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1769900400,1769900400,1,1,1769900400,1769918400,'csv',3500000,'north','climate','science','','','','','','','','','','','','','','','','H100',36000000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1769900400,0,1,1768435200,1768446000,'csv',4000000,'north','climate','science','','402','','','','','','','','','','','csv/402/@1768435200','','','H100',10800000000,0,0,0,0,0,0,0,0,NULL,NULL);
INSERT INTO "billed" VALUES(1767222000,1769900400,1,1,1768435200,1768446000,'csv',4000000,'north','climate','science','','','','','','','','','','','','','','','','H100',10800000000,0,0,0,0,0,0,0,0,NULL,NULL);
CREATE TABLE buckets (
  seconds INTEGER NOT NULL, span_id BIGINT NOT NULL, started BIGINT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL, peak_memory_bytes BIGINT,
  PRIMARY KEY (seconds, span_id, started)
) WITHOUT ROWID;
INSERT INTO "buckets" VALUES(900,7,1767571200,900000000,180000000,0,720000000,0,180000000,900000000,0,250000000,4294967296);
INSERT INTO "buckets" VALUES(900,7,1767572100,900000000,270000000,0,630000000,0,270000000,900000000,0,250000000,4294967296);
INSERT INTO "buckets" VALUES(900,7,1767573000,900000000,270000000,0,630000000,0,270000000,900000000,0,250000000,4294967296);
INSERT INTO "buckets" VALUES(900,7,1767573900,900000000,360000000,0,540000000,0,360000000,900000000,0,250000000,4294967296);
INSERT INTO "buckets" VALUES(900,21,1798845300,10000000,8600000,0,1400000,0,0,10000000,0,5478496,65498251264);
INSERT INTO "buckets" VALUES(900,22,1798845300,10000000,0,10000000,0,0,0,10000000,0,847504,0);
INSERT INTO "buckets" VALUES(900,23,1798845300,0,0,0,0,1000000,0,0,0,0,1073741824);
INSERT INTO "buckets" VALUES(900,24,1798845300,4285710,0,0,0,0,0,4285710,0,513355,1073741824);
INSERT INTO "buckets" VALUES(900,25,1798845300,10000000,0,0,0,0,0,10000000,0,5478496,NULL);
INSERT INTO "buckets" VALUES(900,26,1798845300,10000000,0,0,0,0,0,10000000,0,847504,NULL);
INSERT INTO "buckets" VALUES(900,27,1798845300,10000000,0,0,0,0,0,10000000,0,1197840,NULL);
INSERT INTO "buckets" VALUES(900,28,1798845300,10000000,0,0,0,0,0,10000000,0,540960,NULL);
INSERT INTO "buckets" VALUES(900,29,1798845300,10000000,0,0,0,0,0,10000000,0,540960,NULL);
INSERT INTO "buckets" VALUES(900,30,1798845300,10000000,0,0,0,0,0,2000000,0,61080,NULL);
INSERT INTO "buckets" VALUES(900,54,1798845300,2250000,0,2250000,0,0,0,2250000,0,135000,0);
INSERT INTO "buckets" VALUES(900,55,1798845300,9000000,0,0,0,0,0,9000000,0,540000,NULL);
INSERT INTO "buckets" VALUES(900,56,1798845300,9000000,0,0,0,0,0,9000000,0,540000,NULL);
INSERT INTO "buckets" VALUES(3600,1,1767484800,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,1,1767488400,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,1,1767492000,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,1,1767495600,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,1,1767499200,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,1,1767502800,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,1,1767506400,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,1,1767510000,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,2,1767571200,3600000000,0,3600000000,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,2,1767574800,3600000000,0,3600000000,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,3,1767571200,3600000000,3240000000,0,360000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,3,1767574800,3600000000,0,0,3600000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,3,1767578400,3600000000,0,0,3600000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,3,1767582000,3600000000,0,0,3600000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,3,1767585600,3600000000,0,0,3600000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,3,1767589200,3600000000,0,0,3600000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,4,1767571200,3600000000,360000000,0,3240000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,4,1767574800,3600000000,360000000,0,3240000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,5,1767571200,3600000000,3240000000,0,360000000,0,0,3600000000,360000000,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,5,1767574800,3600000000,3240000000,0,360000000,0,0,3600000000,360000000,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,6,1767571200,3600000000,0,0,3600000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,6,1767574800,3600000000,0,0,3600000000,0,0,3600000000,0,1000000000,75161927680);
INSERT INTO "buckets" VALUES(3600,8,1767571200,0,0,0,0,360000000,0,0,0,0,75161927680);
INSERT INTO "buckets" VALUES(3600,8,1767574800,0,0,0,0,360000000,0,0,0,0,75161927680);
INSERT INTO "buckets" VALUES(3600,10,1767484800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,10,1767488400,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,10,1767492000,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,10,1767495600,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,10,1767499200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,10,1767502800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,10,1767506400,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,10,1767510000,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,11,1767571200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,11,1767574800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,12,1767571200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,12,1767574800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,12,1767578400,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,12,1767582000,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,12,1767585600,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,12,1767589200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,13,1767571200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,13,1767574800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,14,1767571200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,14,1767574800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,15,1767571200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,15,1767574800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,16,1767571200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,16,1767574800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,17,1767571200,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,17,1767574800,3600000000,0,0,0,0,0,3600000000,0,1000000000,NULL);
INSERT INTO "buckets" VALUES(3600,19,1768910400,2100000000,1050000000,0,1050000000,0,0,0,0,0,NULL);
INSERT INTO "buckets" VALUES(3600,20,1768910400,2100000000,1050000000,0,1050000000,0,0,0,0,0,NULL);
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
INSERT INTO "claims" VALUES(1,1,0,2,1,1767484800,1767517200,'2000000 h100','old[1-2]','north','vision','research','','100','','','','','','','spread','batch','normal','COMPLETED','slurm/north/100/1767484000',1767484000,1);
INSERT INTO "claims" VALUES(2,1,0,0,1,1768003200,1768006800,'4000000 h100','old2','north','speech','product','','301','','','','','','300_1','sweep','batch','high','REQUEUED','slurm/north/301/1768000000',1768000000,1);
INSERT INTO "claims" VALUES(3,1,0,0,1,1768010400,1768017600,'4000000 h100','old2','north','speech','product','','301','','','','','','300_1','sweep','batch','high','COMPLETED','slurm/north/301/1768007000',1768007000,1);
INSERT INTO "claims" VALUES(4,1,0,0,1,1768093200,1768118400,'428571 a100','old2','north','speech','product','','302','','','','','','','probe','debug','normal','FAILED','slurm/north/302/1768090000',1768090000,1);
INSERT INTO "claims" VALUES(5,2,0,0,0,1769889600,1769918400,'2000000 H100','','north','climate','science','','400','','','','','','','=SUM(A1), ''ø'' \ 訓練','','','','csv/400/@1769889600',NULL,1);
INSERT INTO "claims" VALUES(6,2,0,0,0,1768176000,1768190400,'500000 ','','north','','science','','401','','','','','','','','','','','csv/401/@1768176000',NULL,1);
INSERT INTO "claims" VALUES(7,3,0,0,0,1768435200,1768446000,'1000000 H100','','north','climate','science','','402','','','','','','','','','','','csv/402/@1768435200',NULL,1);
INSERT INTO "claims" VALUES(8,4,0,0,0,1770681600,1770688800,'1000000 H100','','north','vision','research','','403','','','','','','','','','','','csv/403/@1770681600',NULL,1);
CREATE TABLE closings (
  started BIGINT PRIMARY KEY, ended BIGINT NOT NULL, month TEXT NOT NULL, currency TEXT NOT NULL,
  had_prices INTEGER NOT NULL, closed BIGINT NOT NULL
);
INSERT INTO "closings" VALUES(1767222000,1769900400,'2026-01','EUR',1,1798845805);
INSERT INTO "closings" VALUES(1769900400,1772319600,'2026-02','EUR',1,1798845806);
CREATE TABLE days (
  started BIGINT NOT NULL, kind INTEGER NOT NULL, grouping_id BIGINT NOT NULL,
  allocated BIGINT NOT NULL, used BIGINT NOT NULL, no_process BIGINT NOT NULL, underused BIGINT NOT NULL,
  burst BIGINT NOT NULL, estimated BIGINT NOT NULL, metered BIGINT NOT NULL, throttled BIGINT NOT NULL,
  energy_millijoules BIGINT NOT NULL,
  PRIMARY KEY (started, kind, grouping_id)
) WITHOUT ROWID;
INSERT INTO "days" VALUES(1767484800,0,6,28800000000,25920000000,0,2880000000,0,0,28800000000,0,8000000000);
INSERT INTO "days" VALUES(1767484800,2,1,28800000000,0,0,0,0,0,28800000000,0,8000000000);
INSERT INTO "days" VALUES(1767571200,0,3,0,0,0,0,720000000,0,0,0,0);
INSERT INTO "days" VALUES(1767571200,0,4,7200000000,720000000,0,6480000000,0,0,7200000000,0,2000000000);
INSERT INTO "days" VALUES(1767571200,0,5,7200000000,0,7200000000,0,0,0,7200000000,0,2000000000);
INSERT INTO "days" VALUES(1767571200,0,6,36000000000,9720000000,0,26280000000,0,0,36000000000,720000000,10000000000);
INSERT INTO "days" VALUES(1767571200,0,7,3600000000,1080000000,0,2520000000,0,1080000000,3600000000,0,1000000000);
INSERT INTO "days" VALUES(1767571200,1,2,3600000000,0,0,0,0,0,0,0,0);
INSERT INTO "days" VALUES(1767571200,2,1,64800000000,0,0,0,0,0,64800000000,0,18000000000);
INSERT INTO "days" VALUES(1767571200,3,1,7200000000,0,0,0,0,0,0,0,0);
INSERT INTO "days" VALUES(1768867200,1,8,2100000000,1050000000,0,1050000000,0,0,0,0,0);
INSERT INTO "days" VALUES(1768867200,4,1,2100000000,1050000000,0,1050000000,0,0,0,0,0);
INSERT INTO "days" VALUES(1798761600,0,6,10000000,8600000,0,1400000,0,0,10000000,0,5478496);
INSERT INTO "days" VALUES(1798761600,0,10,4285710,0,0,0,0,0,4285710,0,513355);
INSERT INTO "days" VALUES(1798761600,0,11,0,0,0,0,1000000,0,0,0,0);
INSERT INTO "days" VALUES(1798761600,0,12,10000000,0,10000000,0,0,0,10000000,0,847504);
INSERT INTO "days" VALUES(1798761600,0,14,2250000,0,2250000,0,0,0,2250000,0,135000);
INSERT INTO "days" VALUES(1798761600,1,14,250000,0,0,0,0,0,0,0,0);
INSERT INTO "days" VALUES(1798761600,2,1,20000000,0,0,0,0,0,20000000,0,6326000);
INSERT INTO "days" VALUES(1798761600,2,9,40000000,0,0,0,0,0,32000000,0,2340840);
INSERT INTO "days" VALUES(1798761600,2,13,18000000,0,0,0,0,0,18000000,0,1080000);
INSERT INTO "days" VALUES(1798761600,3,9,8000000,0,0,0,0,0,0,0,0);
CREATE TABLE deliveries (
  topic TEXT NOT NULL, ended BIGINT NOT NULL, started BIGINT NOT NULL, destination TEXT NOT NULL,
  progress INTEGER NOT NULL,  -- 0 begun, 1 handed over but not confirmed, 2 sent
  changed BIGINT NOT NULL, idempotency_key TEXT NOT NULL,
  PRIMARY KEY (topic, ended, started, destination)
) WITHOUT ROWID;
INSERT INTO "deliveries" VALUES('report 04f8996da763b7a969b1028ee3007569',1772319600,1769900400,'alertmanager 7a6d893afbd117adef11034bc16b5b16',2,1798845806,'f2ff7b04c89a82072a3c4f796d501335');
INSERT INTO "deliveries" VALUES('report 04f8996da763b7a969b1028ee3007569',1772319600,1769900400,'webhook 58d24ae3e84845c3fe87e39dea7e6be1',2,1798845806,'474e810ab07fa869ecfc73f50279e040');
CREATE TABLE devices (
  id INTEGER PRIMARY KEY, node TEXT NOT NULL, uuid TEXT NOT NULL, parent_uuid TEXT NOT NULL, vendor TEXT NOT NULL,
  model TEXT NOT NULL, profile TEXT NOT NULL,
  UNIQUE (uuid, node)
);
INSERT INTO "devices" VALUES(1,'old1','GPU-0','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(2,'old1','GPU-1','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(3,'old1','GPU-2','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(4,'old1','GPU-3','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(5,'old1','GPU-4','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(6,'old1','GPU-5','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(7,'old1','GPU-6','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(8,'old3','GPU-h','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(9,'gpu01','GPU-a','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(10,'gpu01','GPU-b','','nvidia','NVIDIA H100 80GB HBM3','');
INSERT INTO "devices" VALUES(11,'gpu01','MIG-half','GPU-c','nvidia','NVIDIA A100-SXM4-80GB','3g.40gb');
INSERT INTO "devices" VALUES(12,'gpu01','GPU-c','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO "devices" VALUES(13,'gpu01','GPU-d','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO "devices" VALUES(14,'gpu01','GPU-e','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO "devices" VALUES(15,'gpu01','GPU-f','','nvidia','NVIDIA A100-SXM4-80GB','');
INSERT INTO "devices" VALUES(16,'npu01','00000001-00000000-00000000-00000000-00000000','','ascend','Ascend 910B3','');
INSERT INTO "devices" VALUES(17,'npu01','00000002-00000000-00000000-00000000-00000000','','ascend','Ascend 910B3','');
CREATE TABLE dropped_spans (id BIGINT PRIMARY KEY, revision BIGINT NOT NULL);
CREATE TABLE event_arrivals (newest BIGINT NOT NULL);
INSERT INTO "event_arrivals" VALUES(19);
CREATE TABLE events (
  milliseconds BIGINT NOT NULL,
  id BIGINT NOT NULL,  -- 0 for those of format 1
  node TEXT NOT NULL, kind TEXT NOT NULL, device_uuid TEXT NOT NULL, message TEXT NOT NULL,
  json TEXT NOT NULL, revision BIGINT NOT NULL DEFAULT 0, arrival BIGINT,  -- all of it, as the API gives it; '' for those of format 1
  UNIQUE (milliseconds, id, node, kind, device_uuid)
);
INSERT INTO "events" VALUES(1798845803985,1798845804026001,'gpu01','violation','GPU-a','nvidia device 0: 636 W, above the limit of 300; held by vision (job 7)','{"id":"1798845804026001","time":"2027-01-01T23:23:23.985Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: 636 W, above the limit of 300; held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"power","value":636,"limit":300,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,2);
INSERT INTO "events" VALUES(1798845803985,1798845804026002,'gpu01','violation','GPU-d','nvidia device 3: 12 retired pages, above the limit of 10; held by nobody','{"id":"1798845804026002","time":"2027-01-01T23:23:23.985Z","kind":"violation","device_uuid":"GPU-d","device_index":3,"message":"nvidia device 3: 12 retired pages, above the limit of 10; held by nobody","holders":[],"violation":{"condition":"retired_pages","value":12,"limit":10,"double_bit_pages":2,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,3);
INSERT INTO "events" VALUES(1798845804860,1798845804026004,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026004","time":"2027-01-01T23:23:24.860Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,4);
INSERT INTO "events" VALUES(1798845804860,1798845804026005,'gpu01','incident_opened','GPU-a','nvidia device 0: failure: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026005","time":"2027-01-01T23:23:24.860Z","kind":"incident_opened","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: failure: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":null,"rule":"xid","code":48,"severity":"failure","missed":null}',0,5);
INSERT INTO "events" VALUES(1798845804860,1798845804026006,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026006","time":"2027-01-01T23:23:24.860Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,6);
INSERT INTO "events" VALUES(1798845804860,1798845804026007,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026007","time":"2027-01-01T23:23:24.860Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,7);
INSERT INTO "events" VALUES(1798845805003,1798845804026003,'gpu01','device_down','GPU-a','nvidia device 0 is lost or has failed','{"id":"1798845804026003","time":"2027-01-01T23:23:25.003Z","kind":"device_down","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0 is lost or has failed","holders":null,"violation":null,"rule":null,"code":null,"severity":null,"missed":null}',0,8);
INSERT INTO "events" VALUES(1798845806004,1798845804026008,'gpu01','device_down','GPU-f','nvidia device 5 is lost or has failed','{"id":"1798845804026008","time":"2027-01-01T23:23:26.004Z","kind":"device_down","device_uuid":"GPU-f","device_index":5,"message":"nvidia device 5 is lost or has failed","holders":null,"violation":null,"rule":null,"code":null,"severity":null,"missed":null}',0,9);
INSERT INTO "events" VALUES(1798845806004,1798845804026009,'gpu01','incident_opened','GPU-f','nvidia device 5: failure: the driver can no longer reach the device at 00000000:06:00.0; held by nobody','{"id":"1798845804026009","time":"2027-01-01T23:23:26.004Z","kind":"incident_opened","device_uuid":"GPU-f","device_index":5,"message":"nvidia device 5: failure: the driver can no longer reach the device at 00000000:06:00.0; held by nobody","holders":[],"violation":null,"rule":"lost","code":null,"severity":"failure","missed":null}',0,10);
INSERT INTO "events" VALUES(1798845806837,1798845804026010,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026010","time":"2027-01-01T23:23:26.837Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,11);
INSERT INTO "events" VALUES(1798845806837,1798845804026011,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026011","time":"2027-01-01T23:23:26.837Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,12);
INSERT INTO "events" VALUES(1798845806837,1798845804026012,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026012","time":"2027-01-01T23:23:26.837Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,13);
INSERT INTO "events" VALUES(1798845808834,1798845804026013,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026013","time":"2027-01-01T23:23:28.834Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,14);
INSERT INTO "events" VALUES(1798845808835,1798845804026014,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026014","time":"2027-01-01T23:23:28.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,15);
INSERT INTO "events" VALUES(1798845808835,1798845804026015,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026015","time":"2027-01-01T23:23:28.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,16);
INSERT INTO "events" VALUES(1798845810835,1798845804026016,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026016","time":"2027-01-01T23:23:30.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,17);
INSERT INTO "events" VALUES(1798845810835,1798845804026017,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026017","time":"2027-01-01T23:23:30.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,18);
INSERT INTO "events" VALUES(1798845810835,1798845804026018,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026018","time":"2027-01-01T23:23:30.835Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,19);
INSERT INTO "events" VALUES(1798845812834,1798845804026019,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026019","time":"2027-01-01T23:23:32.834Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,NULL);
INSERT INTO "events" VALUES(1798845812834,1798845804026020,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026020","time":"2027-01-01T23:23:32.834Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,NULL);
INSERT INTO "events" VALUES(1798845812834,1798845804026021,'gpu01','violation','GPU-a','nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)','{"id":"1798845804026021","time":"2027-01-01T23:23:32.834Z","kind":"violation","device_uuid":"GPU-a","device_index":0,"message":"nvidia device 0: XID 48 (double-bit ECC error); held by vision (job 7)","holders":[{"run":"slurm/north/7/1798845803","share":1.0,"owner":{"cluster":"north","user":"vision","account":"research","namespace":null,"job":"7","gang":null,"pod":null,"pod_uid":null,"container":null,"container_id":null}}],"violation":{"condition":"xid","value":48,"limit":null,"double_bit_pages":null,"counter":null},"rule":null,"code":null,"severity":null,"missed":null}',0,NULL);
CREATE TABLE fills (
  claim_id BIGINT NOT NULL, place INTEGER NOT NULL, run_id BIGINT NOT NULL, node TEXT NOT NULL, model TEXT NOT NULL,
  share BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  PRIMARY KEY (claim_id, place)
) WITHOUT ROWID;
INSERT INTO "fills" VALUES(1,0,1,'old2','h100',1000000,1767484800,1767513600);
INSERT INTO "fills" VALUES(1,1,1,'old1','h100',1000000,1767513600,1767517200);
INSERT INTO "fills" VALUES(1,2,1,'old2','h100',1000000,1767513600,1767517200);
CREATE TABLE gang_names (run TEXT PRIMARY KEY, gang TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "gang_names" VALUES('pod/17bb937f-3cdd-4014-9fe6-0bb13b0ea9c3','small');
CREATE TABLE gangs_tracked (started BIGINT PRIMARY KEY, ended BIGINT NOT NULL);
INSERT INTO "gangs_tracked" VALUES(1798845803,1798845813);
CREATE TABLE groupings (
  id INTEGER PRIMARY KEY, "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  "partition" TEXT NOT NULL, qos TEXT NOT NULL, model TEXT NOT NULL,
  UNIQUE ("cluster", "user", account, namespace, "partition", qos, model)
);
INSERT INTO "groupings" VALUES(1,'','','','','','','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(2,'north','climate','research','','batch','normal','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(3,'north','guest','research','','batch','normal','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(4,'north','speech','research','','batch','high','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(5,'north','speech','research','','batch','normal','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(6,'north','vision','research','','batch','normal','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(7,'north','vision','research','lab','batch','normal','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(8,'north','','','web','','','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(9,'','','','','','','NVIDIA A100-SXM4-80GB');
INSERT INTO "groupings" VALUES(10,'north','speech','','','','','NVIDIA A100-SXM4-80GB');
INSERT INTO "groupings" VALUES(11,'north','guest','','','','','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(12,'north','speech','research','','','','NVIDIA H100 80GB HBM3');
INSERT INTO "groupings" VALUES(13,'','','','','','','Ascend 910B3');
INSERT INTO "groupings" VALUES(14,'north','language','foundation','ml','','','Ascend 910B3');
CREATE TABLE imports (
  id BIGINT PRIMARY KEY, source TEXT NOT NULL, origin TEXT NOT NULL, imported BIGINT NOT NULL,
  first_claim BIGINT NOT NULL, last_claim BIGINT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  fingerprint TEXT NOT NULL, "cluster" TEXT NOT NULL, options TEXT NOT NULL
);
INSERT INTO "imports" VALUES(1,'sacct','sacct.txt',1798845805,1,4,1767484800,1768118400,'51260f633d533cfced965b6d85cf24a0425eeb4d749da90652485e314c853e71','north','sacct timezone=Europe/Oslo columns= map= date-order= shards-per-gpu=0');
INSERT INTO "imports" VALUES(2,'csv','jobs.csv',1798845805,5,6,1768176000,1769918400,'57134984995dc4288a376b0c723617f04980a68cd96e92f5527a903a5dffdbc0','north','csv timezone=Europe/Oslo columns= map= date-order= shards-per-gpu=0');
INSERT INTO "imports" VALUES(3,'csv','late.csv',1798845805,7,7,1768435200,1768446000,'1984192a88714919aaabf629f8a18df495be22d06a2c26e274b37ca4ec47d035','north','csv timezone=Europe/Oslo columns= map= date-order= shards-per-gpu=0');
INSERT INTO "imports" VALUES(4,'csv','later.csv',1798845806,8,8,1770681600,1770688800,'cbf445cdb1123171c79c40ae6d0d994814469630f2b2835c1b818a617950847c','north','csv timezone=Europe/Oslo columns= map= date-order= shards-per-gpu=0');
CREATE TABLE ledger (
  format INTEGER NOT NULL,
  simulated INTEGER  -- NULL until something is written
);
INSERT INTO "ledger" VALUES(4,1);
CREATE TABLE lineage (name TEXT NOT NULL, revision BIGINT NOT NULL);
CREATE TABLE nodes (name TEXT PRIMARY KEY, booked_until BIGINT NOT NULL) WITHOUT ROWID;
INSERT INTO "nodes" VALUES('gpu01',1798845813);
INSERT INTO "nodes" VALUES('npu01',1798845813);
INSERT INTO "nodes" VALUES('old1',1767600000);
CREATE TABLE origins (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, revision BIGINT NOT NULL, complete_revision BIGINT NOT NULL,
  complete_until BIGINT NOT NULL
);
INSERT INTO "origins" VALUES(1,'5f0c1e9a7d2b4c68a3e1f07b9d6c2a54',40,40,1767600000);
INSERT INTO "origins" VALUES(3,'63b122bac90cdd99bfb800e26a4fbdd4',1798846683326454,1798846683326454,1798845813);
INSERT INTO "origins" VALUES(5,'53fe40f093d5bd0e192af36c57227526',1798845965768304,1798845965768304,1798845813);
CREATE TABLE places (
  node TEXT NOT NULL, vendor TEXT NOT NULL, device_index INTEGER NOT NULL, device_id BIGINT NOT NULL, minor INTEGER,
  pci_bus_id TEXT NOT NULL,
  PRIMARY KEY (node, vendor, device_index)
) WITHOUT ROWID;
INSERT INTO "places" VALUES('gpu01','nvidia',0,9,0,'');
INSERT INTO "places" VALUES('gpu01','nvidia',1,10,1,'');
INSERT INTO "places" VALUES('gpu01','nvidia',2,12,2,'');
INSERT INTO "places" VALUES('gpu01','nvidia',3,13,3,'');
INSERT INTO "places" VALUES('gpu01','nvidia',4,14,4,'');
INSERT INTO "places" VALUES('gpu01','nvidia',5,15,5,'');
INSERT INTO "places" VALUES('npu01','ascend',0,16,0,'');
INSERT INTO "places" VALUES('npu01','ascend',1,17,1,'');
INSERT INTO "places" VALUES('old1','nvidia',0,1,0,'');
INSERT INTO "places" VALUES('old1','nvidia',1,2,1,'');
INSERT INTO "places" VALUES('old1','nvidia',2,3,2,'');
INSERT INTO "places" VALUES('old1','nvidia',3,4,3,'');
INSERT INTO "places" VALUES('old1','nvidia',4,5,4,'');
INSERT INTO "places" VALUES('old1','nvidia',5,6,5,'');
INSERT INTO "places" VALUES('old1','nvidia',6,7,6,'');
CREATE TABLE processes (
  ended BIGINT NOT NULL, device_id BIGINT NOT NULL, pid INTEGER NOT NULL, started BIGINT NOT NULL,
  run_id BIGINT NOT NULL, name TEXT NOT NULL, peak_memory_bytes BIGINT, used BIGINT, born BIGINT, device_index INTEGER, estimated INTEGER, xid_times TEXT NOT NULL DEFAULT '', energy_joules DOUBLE PRECISION, utilization_ratio DOUBLE PRECISION, memory_busy_ratio DOUBLE PRECISION, device_utilization_ratio DOUBLE PRECISION, device_memory_busy_ratio DOUBLE PRECISION, device_encoder_ratio DOUBLE PRECISION, device_decoder_ratio DOUBLE PRECISION, sm_clock_mhz DOUBLE PRECISION, memory_clock_mhz DOUBLE PRECISION, pcie_rx_bytes_per_second DOUBLE PRECISION, pcie_tx_bytes_per_second DOUBLE PRECISION, ecc_single_errors DOUBLE PRECISION, ecc_double_errors DOUBLE PRECISION, pcie_replays DOUBLE PRECISION, xid_errors DOUBLE PRECISION, power_slowdown_ratio DOUBLE PRECISION, thermal_slowdown_ratio DOUBLE PRECISION, reliability_slowdown_ratio DOUBLE PRECISION, board_limit_slowdown_ratio DOUBLE PRECISION, low_utilization_slowdown_ratio DOUBLE PRECISION, sync_boost_slowdown_ratio DOUBLE PRECISION, measured_seconds DOUBLE PRECISION, revision BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (ended, device_id, pid)
) WITHOUT ROWID;
INSERT INTO "processes" VALUES(1798845805,9,5000001,1798845803,10,'python',1073741824,200000,1798845803,0,0,'1798845804 1798845804 1798845804',7.405866666666666731e+01,0.1,0.05,0.9,0.45,0.0,0.0,1980.0,2619.0,943718400.0,235929600.0,0.0,0.0,0.0,3.0,0.0,0.0,0.0,0.0,0.0,0.0,2.0,0);
INSERT INTO "processes" VALUES(1798845809,9,5004097,1798845807,10,'python',1073741824,200000,1798845807,0,0,'1798845808 1798845808 1798845808',1.33325333333333333034e+02,0.1,0.05,0.9,0.45,0.0,0.0,1980.0,2619.0,891289600.0,222822400.0,0.0,0.0,0.0,3.0,0.0,0.0,0.0,0.0,0.0,0.0,2.0,0);
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, "cluster" TEXT NOT NULL, "user" TEXT NOT NULL, account TEXT NOT NULL, namespace TEXT NOT NULL,
  job TEXT NOT NULL, gang TEXT NOT NULL, pod TEXT NOT NULL, pod_uid TEXT NOT NULL, container TEXT NOT NULL,
  container_id TEXT NOT NULL, job_alias TEXT NOT NULL, job_name TEXT NOT NULL, "partition" TEXT NOT NULL,
  qos TEXT NOT NULL, state TEXT NOT NULL, run TEXT NOT NULL UNIQUE, submitted BIGINT, finished INTEGER NOT NULL
, revision BIGINT NOT NULL DEFAULT 0);
INSERT INTO "runs" VALUES(1,'north','vision','research','','100','','','','','','','work-100','batch','normal','COMPLETED','slurm/north/100/1767484000',1767484000,1,0);
INSERT INTO "runs" VALUES(2,'north','speech','research','','101','','','','','','','work-101','batch','normal','FAILED','slurm/north/101/1767484000',1767484000,1,0);
INSERT INTO "runs" VALUES(3,'north','vision','research','','102','','','','','','90_1','work-102','batch','normal','COMPLETED','slurm/north/102/1767484000',1767484000,1,0);
INSERT INTO "runs" VALUES(4,'north','speech','research','','103','','','','','','','work-103','batch','high','COMPLETED','slurm/north/103/1767484000',1767484000,1,0);
INSERT INTO "runs" VALUES(5,'north','vision','research','','104','','','','','','','work-104','batch','normal','COMPLETED','slurm/north/104/1767484000',1767484000,1,0);
INSERT INTO "runs" VALUES(6,'north','vision','research','lab','105','ring','ring-0','0b9d','main','c0ffee','','work-105','batch','normal','COMPLETED','slurm/north/105/1767484000',1767484000,1,0);
INSERT INTO "runs" VALUES(7,'north','guest','research','','106','','','','','','','work-106','batch','normal','COMPLETED','slurm/north/106/1767484000',1767484000,1,0);
INSERT INTO "runs" VALUES(8,'north','climate','research','','107','','','','','','','work-107','batch','normal','COMPLETED','slurm/north/107/1767484000',1767484000,1,0);
INSERT INTO "runs" VALUES(9,'north','','','web','','','serve','','','','','','','','','prometheus/north/pod/web/serve',NULL,0,0);
INSERT INTO "runs" VALUES(10,'north','vision','research','','7','','','','','','','train','batch','normal','RUNNING','slurm/north/7/1798845803',1798845803,0,0);
INSERT INTO "runs" VALUES(11,'north','speech','research','','8','','','','','','','tune','','','RUNNING','slurm/north/8/1798845803',1798845803,0,0);
INSERT INTO "runs" VALUES(12,'north','guest','','','','','','','','','','','','','','user/gpu01/guest',NULL,0,0);
INSERT INTO "runs" VALUES(13,'north','speech','','','','','','','','','','','','','','user/gpu01/speech',NULL,0,0);
INSERT INTO "runs" VALUES(14,'north','language','foundation','ml','','half','half-0','113b573b-1f90-453f-aaa2-5e4ae31f675d','main','','','','','','Pending','pod/113b573b-1f90-453f-aaa2-5e4ae31f675d',1798845803,0,0);
CREATE TABLE shortfalls (
  run TEXT NOT NULL, started BIGINT NOT NULL, ended BIGINT NOT NULL,
  gang TEXT NOT NULL,  -- with its namespace; also that of a controller's pods
  PRIMARY KEY (run, started)
) WITHOUT ROWID;
INSERT INTO "shortfalls" VALUES('pod/113b573b-1f90-453f-aaa2-5e4ae31f675d',1798845803,1798845813,'ml/half');
CREATE TABLE skipped_revisions (before_skip BIGINT PRIMARY KEY, after_skip BIGINT NOT NULL);
CREATE TABLE snapshots (
  node TEXT PRIMARY KEY, taken BIGINT NOT NULL, received BIGINT NOT NULL, silent_from BIGINT NOT NULL,
  machine TEXT NOT NULL,      -- its first device's UUID, which tells two nodes of one name apart
  troubled INTEGER NOT NULL,  -- a device or a collector has something wrong
  digest TEXT NOT NULL,       -- JSON of what the whole cluster's views need
  whole BLOB NOT NULL         -- the JSON that was shipped, in gzip
);
INSERT INTO "snapshots" VALUES('npu01',1798845812502,1798845812866,1798845820866,'00000001-00000000-00000000-00000000-00000000',1,'{"devices":[{"uuid":"00000001-00000000-00000000-00000000-00000000","index":0,"model":"Ascend 910B3","state":"held","health":"healthy","use":0.0,"memory":0.0,"watts":60.0,"holders":[{"cluster":"north","user":"language","account":"foundation","namespace":"ml","pod":"half-0","pod_uid":"113b573b-1f90-453f-aaa2-5e4ae31f675d","container":"main"}]},{"uuid":"00000002-00000000-00000000-00000000-00000000","index":1,"model":"Ascend 910B3","state":"free","health":"healthy","use":0.0,"memory":0.0,"watts":60.0}],"failing":[{"name":"kubelet","state":"failing","detail":"cannot ask the kubelet at kubelet/pod-resources/kubelet.sock: No such file or directory; is the kubelet running, and is kubelet_root its folder?","errors":9}]}',X'1F8B0800000000000403ED59CD6EEBB6127E1543EBC491FC6F7751DCFB0045175DB528084AA26C3614A94B52F6710FF2EEFD86A4143BC7F6B9EDB60912441A0E87C3E1C7F9D3D7CCCB5664BB6C96CFD6CF7981DF5F66F31D7EE7B3E9329FFD9A3D65DAD4C4A1BB3E2FF0EA64DB2BEE459DEDBCEDC553568BA3AC84CB76BF7D4DBCBA57EA29EB7B099E2C8F3F109D7E1E3C407CC7ADD09EC5C95190D4B5F892EDF2A7EC28746D2C847257E111EC2D945320FC271026DB22FFEF9CC852131FA674956465EFD8A8CB2E2F76793ECDC1D5585E796974B62BA6C46A4D2315F63A2CEB3CD7D5F8DE6BD94851B356B4C69EB35DC395C3F60F822B7F800AF1E10CB98EB79D128CEF0573A232BA8671F2E97CB926EB296C6F9C1C65316F3C57AC3C7B32E36AB32EB68BF56A3D5F61236131D63B2C9CC6A169EFA5927F72D29D59FA47F26907E6242C3B71EF494E20092DECFECC5AA994FCC3F48A5688FBF3A2ED0466F756B04A28277B0CCDC3247FB0C67B45671C790F46D552EFC1804376079C11AD385B3E657BCB35C0C0AE88E68455B3DDD7AC52BDF3F40864585809AABBF0AAB8DEF7301028BCAA4C4F36C91AFCAFC3AE40D6BC15AEE364FFAC5520FC61CA419D3D660FCF9D21941DB86A9EE94CF1CA22F08A625E2ED7F3F2B968B6F9F362396F9E39E7B3E7A55870312F9AD57A4908C2F9782E83BE598B874B52400D59E02D2CCFB8927CB41FF461A4E4A808B75E463845A3FDCF8CBC4092A78DFC0CD4C28E58C3F6801D69FBF27FEAE94C6F83315EFB52582D082B84A780D06FEFEF6C3EC57DA3FB7BE08E01DAB8A250278136C1EAFB88120E0E22DEF63475B4570443B4C060B9CEB86402A0312DA2642BFD00DE625DACB79BD5B6D82C4686772D9C500DB3A20356087B69C57B68FFA8DBDBEF6FBF03903DE8A41B9ED3B68373C26BAF5BC11DF08EBB242A0E280E67072BCA1A1733CDF342895678BAE5807BCB2A65AA57D61EFECC769BFC7D6717E46245F42384984BEE08045CB3C6D8969C094B4888035180805BF3D83677464381383478869B9714B66BF878F5D322E1EE4763270F10078EFBAE670A2E5AC3897C100FCF781E3DC8532674057F6A074A9C5FC3857D43C4B5EF0EB2728C3CE8515CCF80C5EE904D55F51DEC302E1A97F0D0CDD89B936ACB6F4B6BBAD5E2E68CA69BCFEE0C14AB9B03FAA8A47E65F64B4429C37925C73D982B71F8FB1CE9BC1A2BC480F55B8EDC0AF8BFE3BB338FFB2FB92DAE7C7C248BAA62B8E07BC492A341CC0DC10930237A6DFAF2163DF12BD98818DAAFF9AFE8162C74193A386297560A41F37A202E757700D39D6727215E076BC5E92DA1BA4B0E2FA1DA8A96771D96B4E6E45865AC1595E7D8C8FBD44B861E78BCCD7253306B384CF411E3BD8647E1D25E2E83AC40B03DC5C6186E927A817C9235C5F378048182F98A9FC7AB1969F7A110C61F40258129B8BDBB587338E113424454234D69143C69652B26AC357654288D2274F2FBA37113B767E214CC51D8F3CDD1E54D2AFC559823819CDAE8F100932E17A3D78792C645D3E0E4C97394D852D80EF9908F62DCB92D0D32A39B3C31DB39CA7035900969AECD986F45BBF98380DF55EC21933BEB8A95C600C50FF94AC36D0D4F4AE1EC21A332277619B41E325B81A4A2443EE7CF8FA58E873424ADB44524260DDE0185AF596D614FCBF0E742529BCD96D35948744B24699425C52C193901B7D5417A9C0082E180313826C9914B47CB1D4B69DCBBAC48941A71CCB41FC9C17D5DE5B091BDE55FD875F42C103E2951A591E4312F82689C558B86F70AAEE35E400BF78B24DCB9C0347475892B0440DE3452C3C6C3FE74DF72164B9BB82C85009891D286988138F64552E61EB210D8B94484AE0E432E813186A45D01FF51E4DBD3A3F267F6A0EA19877030F7CB9FE2EF973F98025B7D2C7F669FE50F95A7FFB0FC013C3E334C84FB5863C6ABF3996126A7D9749F19E6678619BA5F2148DD095057C129307E669837F2D98B1CF233C31CFA882959F9CC30C32DFB776598C83D2AA314D2F650FC51BF3DF41F337D0C1DD2A1CB7832F63576196B81DE26F5C7636D30596EF2E96A39CD574835871A320F996B145457ADC4D0F7058DA5C52D29D71DCAD4FABCA1D46C82FEA79B183D193E2EDC93A684BF508B2ACA0FFBABB8D6C64FB87B9DA0E69B90069833E17E787CC152CFE8BE842EAA7B490C5387C6DE6EF29399B8BE3A4CA8FD3F317652A32D42463EFF3091EE4A20DAB61A4B3F4D5050D15892837E065697DE4D1A74CA85FDF1C2BEDB0BFBA23BB147FFFBA185C926D3BABC90707942879E461E1CD0C1FB6EF7F252CCD653945AD36237DFAE17F4E1E6DDB6C0510903D63AB484A347117A8F26389591EFF5236687F2B1A38F27C57CB3404181956373F646CB79312D3605B59C253E09D823EAEEB11CCFA7F856902ABED4EF9DAD8AE53A5FE22307D567179CF966BD592D575B743969E4FD0347BEC9E7C5168AACF2C572B681368A5A4FA17F0A8C536779B300C417CB82BE356528DA9CE69D3B18CFBE55097B7BFB0B6A1739DB001B0000');
INSERT INTO "snapshots" VALUES('gpu01',1798845813795,1798845813822,1798845821822,'GPU-a',1,'{"devices":[{"uuid":"GPU-a","index":0,"model":"NVIDIA H100 80GB HBM3","state":"held","health":"failure","use":0.9,"memory":0.7625,"watts":636.0,"incidents":[{"rule":"xid","code":48,"system":"memory","severity":"failure","since":"2027-01-01T23:23:24.860Z","last_seen":"2027-01-01T23:23:32.834Z","evidence":"XID 48 (double-bit ECC error), 15 times","advice":"Drain the device and reset it (nvidia-smi --gpu-reset -i 0).","clears":"when the device is reset, or after 1d without this XID"}],"holders":[{"cluster":"north","user":"vision","account":"research","job":"7","job_name":"train"}]},{"uuid":"GPU-b","index":1,"model":"NVIDIA H100 80GB HBM3","state":"held","health":"healthy","use":0.1,"memory":0.0125,"watts":94.0,"holders":[{"cluster":"north","user":"speech","account":"research","job":"8","job_name":"tune"}]},{"uuid":"GPU-c","index":2,"model":"NVIDIA A100-SXM4-80GB","state":"held","health":"healthy","memory":0.0125,"watts":132.857,"holders":[{"cluster":"north","user":"speech"}]},{"uuid":"GPU-d","index":3,"model":"NVIDIA A100-SXM4-80GB","state":"free","health":"healthy","use":0.0,"memory":0.0,"watts":60.0},{"uuid":"GPU-e","index":4,"model":"NVIDIA A100-SXM4-80GB","state":"free","health":"healthy","use":0.0,"memory":0.0,"watts":60.0},{"uuid":"GPU-f","index":5,"model":"NVIDIA A100-SXM4-80GB","state":"down","health":"failure","incidents":[{"rule":"lost","system":"driver","severity":"failure","since":"2027-01-01T23:23:26.004Z","last_seen":"2027-01-01T23:23:33.795Z","evidence":"the driver can no longer reach the device at 00000000:06:00.0","advice":"Drain the node and reboot it. If this comes again, check the card''s seating, power and cooling.","clears":"when the device answers again"}]}]}',X'1F8B0800000000000403ED5D5993DBC611FE2B28BC44AEDAA5709200F3E42325EB412A571227AEA45C2810049788408001C05DAD55FAEFF97A7A701103125AAD8E55A8C8B139DD735F5F1FD378A757C92ED697BA65588B6BC3C4DFBF5BF6127F6D7BB6F0DD7FE9577A96AF89E3667F304CFC2C93DD210DAB78AD2FABE2105FE9EBF83689E2525FFEFB9DE4CD0E697AA51F0E0978F417BFFC7A1D22DF3E2CE2AC0A389539926C1DBFD597C6957E1B67EBBC0077769BAC1362DFA1D61409AFFFF1F2A797DF6B3F9B86A179C68B1FB49F7F7865133DC92803F2EEA324581DCA40D466C83F4BC35C1AC6CC00E7A608A32AC9337D69CE88BDC837498A1ED56D28AB308B9ADF872CD924F13AD8C5BBBCB8D7979B302DD1C96D1CA6D516EDD984497A2862945B86BB7D1A07E14D1C947194676B0C016AB468885274B5C9CB4505555E8569B0BAAF68AC3CD7F37DDB717D0B4D920C8712F54AFADC757CCF724D6BEE6024AB244DFE08A9134141FFA28A7C7425BF8B8BE02EAC2A9438B7E7D4BD388B8B9BFB6097A469F29FFC90526573C3334C170DABE2DD3E4609E84010C569991C882AF255DB22AFAA94A6B5EE729EAE93EC061C98D8728BE9932378538419E63FE8A6E577A8575FBED3A3F45056F49F580B05460CAD2FC5CFDBA4A449B8D2C328CA0F343C7A1197715844C49485BBB8DC87ED3CFC275F816301D24D98DDD4B3B5CFD13E9E38FC67205618FFC4045461221A7194201606A5BDBFD2516A10A649884E31172550DDA8AB2A901FF561A156092F187D1556A279FFCD91837AB40B53B060C95494E5AFBFBE7EFDF2F50BA41407AC2FBDC4D2D83D171D7FBE786E2E7CCF735CCFA0F55AE687827AC73C9490885537DC79963DC322A69DB70DCB00CB159B0BB5F366934BE54356495C628FF3869533DB8C15CDEDEFEF7FC7181FC0257E890D4235CA1DBDA76DE5F2AEE269421FF6F7D556CC6591D34EC2BACAB024D062EC9EB7C1F18463B40A715E28FBEAD90EF5F5A8638E6339AEE13B0E96B472F97B58EA838ED5851CCAFB76A360039D9D9D27B17CDF5FBDD3EBE9F04CDF7EFCE9B0CD99723A4C63612F1CD3B3C60E2373F26C18EE37331DD837876C1787258E531CDC711462E5D7070B7677B2C62D409BEA1D16A0D8276FB199AEF4485CA80E5670798FB372870DC40B17B432BE8D8BA4C2C5D3BD69468F0A67E6CDC551918665856B28A6536878975BF5B4E2AA46A3C439F4DBCB9F34C7D39EADF3C32A8DAF5749A5FDE5C71FB5B828F2E2BB2BCD7435820625DA14AEE98247C13FD109A955DB58E33B5F0BB3B5468778A521F733BEBBAFCB5DA25D5F032E5C33E93AD18CEF66D4EF14A73DC643BFDBC6BD6292924BB9D2F2420B37B83E3473ADDD2538640E15EA031DADD5E9A0AAE234DEC515DDCCB894764194E6D19B60B7FD037793EFB5776927DD9A9BB82BA9E3798FDD75B014711D6EE854C79804F25447219C1B5301C0526082F30CCD6E0B575EA30BEC8D4DD85CD07CBDF00D9D26BBA4AAEFE98581826E313C418A51CD70E7778B0690E91E5D6821A60BEBA568CE33025CC729B891F7DB242A03423AB771C34B200183749CEA61BB22398FA2C31E3DEF5468CF6B0025FE0D3E1CED655E0C8A70D1DB75110ECB7668836FF673E7380BA5DAD671EACCF07B35127CDAECCDF9900FD741F70F9A96DDA649F62628DE32680A309712896131780D73C3589D6594F7C7A688E31A8859866398B888E6EEBCB9A4685D17B72D58C384AEC2C2A48BAF0170AEE5581E2DC8388A02DCF537808AB73980B3C09E329DF7DE305DF2A7C926667CDEE7EFA51760A1F3670F205ACA9AEA43A84FE3DA4ED150088E91BB387ED3E7DAD146D803A3A31F2D6517EEF7A8B8C8EFCA20CA8B228EAA10478958CE45DCA51EB08615F4B648F44FE408085EF777C4212BE27D98144DD1C0FB71704338572062A0136C634ABB4BD604D14D4C94F88D7C6978CF3B9713540BC077EC85E939B42B05937295583690BA8FCDD12C2681C07A4B4EEE1D1317E5CCF1E768052FD03258035E8851912B7693E238888A2810872D375092D661158E90B83B8A3C18F81CB7C6FD90E436497C1CD53B863324582FEB3C6BAEAC21B59E8D5EEE78B3C14CD331833B832BA003E7B898F27EB7CA21EF2879F85CBC4DC486805403F898B742144E9D6D4C503B18E728EFB32858E539D6EB38D32A0F8B35CE593A7EC7B9D2FC2EE862CC71CE2286ECB0823056DD9F28AF998F5AEE3420796CF00333FD0EA72686AE08F08F9087963A0484D9DC9D19735C912B8856B80FA4D44B772FC4A3A4C27893CCB9D4B739B65C81741C40094491A56ECE71D2F873CBF581DC40B85D2579D929DD877467CC160EFDBF90DF930C175EBEEBB0BC702D925B89017F5D6A069D663D79D504FEB33DDFB59D054EE85DF836185EBE247E12459EA247573051D7F1263CA4384A84E07A7C2D0AE99C363215A2DAE094DED9E411EED070B34932C64BC6B5496DCF0EBB30609D056AA41B02C30E08B68F31EA1D9DC40ABCFB50C8F46D16341187695461CD887C8EC0DC4739A3293931E7C33A09FD9DAD539993140E0FCBB9999613D80A070C44F632004AC59091BC8975BB02FE89B65218245990CF8231B5118457DF136AA337D0EE607D369B09CD60D4D89D04D2F4C8D4561904D459E2324366469435DA34961A941CDA3FAFB47085034F0051B186B47CA3D986F1676D1BA76B6D75AFB1AE417B06E95E5B7C873AB6D06560C3492C7E4E54EFE83A9E866088C96BC7999430D046D52A0CB1D73004B7617AC09862046957E044D49718330CBFC0FFE29C1610A29E61A1A421CD0D4D3816028B303CFB2CC1F07FB7120BFFDE25D01DC87542881DAB2980E22BC56D2386BF957EA41AC8C4FD4DE20BE6FB84E402392B13E84336B82FB04036A0FDC6DB9EDB31D8EA63EA4720C907AB1F9117A041A57EB43E8DFA91F590F798CF4FAA7E9C22F0F3212EB58F3E2E18925586CA47DFC60D35A67BB445B64FAE7B2C71F80B3DDE87E81E3D0CF267D33D1E00C3E8846F548FBC8885DE51EEB3093A47EF91758E525F58ABD558758D79EEA2A546214DF33FD0C89D5035364A65800E8C745FA92CD2CE1FBE426F89816BE695C74AAD4D66DA679A52AE6CC28432236B284973FA5C185A9ED73D6BF4C6B522183B7F541D345D733C65834F994DD9AAA1B2183B5EEAD527298B9BEE7EB8AEF8615DA9D7744FDFD22A271533F195AF46BA6BA7A923C1F8F5AAD16CA8453B6A3463064593425C10F2FA442D1ACDEA4768D178830ED4684DF2408DC614A5E28C490AC51913147AB39A30509DD58481AE8C09B530AF5279F43894FA0EE650A8C33C0756C9397462FE451DF64DAAC34CC3F1DC85D0749D5087CD2D13A6395CDB729929B4613EFDB17DCB9D3996BDB0A08966DE8B3A4C68FD7A2A333EE01A11EEA20EFB3875D8C2C72965096DD053558761737D5E7518BBE85CD46142ED6710983AA70E1BE8364EA920586738A68200583EAB82F81E1E50D77FFBED95734D6E509079A40714F28EA820EC6F5905C108A5A783306DD8B9DD855A0D0122141140824AE3ADEDD36E3BA987C0748F79C980A442DE3A8CE5AF5EBED0C8954DCBB3F45E682C4B32FB96DA36840633D484245DB221EB0A195AA701147A0AA53B261A3CD4B49B2EF9850C8DDD960FF6C733763BA8A483D2BB93D1D3EA4F87E95CC4114CE7C4237B37278E98BC997801EBEC647801EBB02A7F98ED9A17D049F37587A5B5607713FB6653B949FB766C661708BB6BE92261F7E1A66CCB72E6BE0B3BB52C4529DAB9737361BB7388D9A3D89D1BD787EBDDB46060C0EE510736EC1EF5C88C7D443BB26477A91763F63766CC86FF74CC9ED45D63B6E73B0BD7362C1F10E74BA1775CAE8407D4C66CBA62897AC2987D0ABDD75BFC518DD993D0BBD2B03CC90CAECCF9B48DD993D13B10DCF5364CD98CDE01F0E26103C17A69B8FE6C181E2A510B30974C8FF55306DDBE9939C60DCD6592D5EF19C070EE31C32359131DCB870B0A743CF31693767DE1CE68E8F990EF41794E52991399A204F192D43E64E004B2FD3FE23B86A12D91ABF9066C4E4DD7BE8CD189C7718AD5694C106BFDE3E1FDF981FEF16DE71FDD0435D631850D8A5907D6C0A671E78D500DEB17B1898E59A1F45088C242F8FD53D9157BB52C8ED7A5F6E29757DAB39F857B1B798167319E36C10DFD0E6ECD5B7601C743322D0D23B8737D88A0CC033A1494397D202873B242506682D231BC57C58993698AC02C9BD5770FEF55D0F51067C2456826C7849E2F2E0F8C14709462506F4CBB0EDF78E6B200C2334D729492EB668AC3B79C0B95B7774B1A387CB7A481CF774B92B95AB76F26F5BDBB397FEDBDD5A77D36CFEFBA61279CBF3B2C8F2D3D73D15D01BA93C272277CD0BA69E3D65151CA899573119EDF049FDC139CA7EA8C3338339DF70767BE092EE1CC38D12B9C99273886D78C52C351FB8653F2FB13EEE19C4DFA85F38FBE4F38A7D5FEE0FCEB486EE6C481E337270F7DBD399DE4D3BE8F779B3E769D9E108939B3D855547257E97544921EDE9CDAF7F1E6B4D65D5BEEE5DAC91B325DDF6823FCD730BA1D27E663B98F8A3CE13ACA426E47ECE32648998F54EDE75EAE8FD96D9017A3A1721D759EB4DD0622E0987B604FC49B0B158B4AC473FDC5829EC52BA1942DB23DB2A5A69ED4A9D6174B6D7CF116303E0D20E5DC237DECF4778690DBE5FE520F0014485390E474D30B86FA084222E5C8E882948BC5A5795DC8EB45CE52173CAAC23A4C018FD2EB0613A1C28F3441481F8047993E408E7DFE163622BD8F0B6BCC48CBB94FA91123B45A2A42F7A16093B76F6911C95D1CD87B02C823F8A5CC2C7CF63EF4C5207A368E0E41BC40C3CF000D31CE67702138CE8342304D4084E09A0807C139010B0AAE2320081DFB233D12C433E38A0C023526146F04E708E1E019738F5E351CC143FD73BD11845967DCAC82CBF323AC2AF58E7EF25695873F2EFC469F081202EF3F11C45C8F3D11B4979A692198847812AF89F76CCAD78266E7B16096AFF235BDA86A1F094248689C314550A3CE7BBADE75489B89DFD599B829E5B33ABA4DE55D4DAF9FE5AB3AD03FCD93BA536E67F25111B94028026F01493E587C6133A64A7C712FE2CB9C0C616AF4FE158B2FB64F9E2303F9050FCB2FF24B274A0A43D76FF47987222CDD13905F6A69A21B09A59660C6695D21A6CBD597636ACAA82823C05C97FA35473B41631F26BB2063DF21AC49F8D2DE606D4364E08D36AE8992547BE7B5C4713DB63973E36B8B821D49A16E24AA49CB7779CAF1B0C8262B32EDDEC5A908AFD8F107431CC0B9E15A105FBEA0E0E2537C96317F30BA363F4272A9A317FD1F4B2E0FF7247BBCE026C77601C4C51C0F28317006E34B425A0530A30F86D5BC1A54B07AFE6960359D868F10CF9607406A44BBBE5F4C50580498D033097092CA24C01425A296A4135E5F98DA31872190942F3728C621F99B20F2608A1053387ABA4F339A788E92D60B87528774E4384FC8D90648817EA719ECD137FC14AF4944443D1DD2B109CFDC09E948ADE66AB528CCB42C47E3B31B445314317CC4EB933A7063A5D5F1F19646B3B214811E29A28A0CF388605B14E771A6BDDCB0434E94430CD7C21B0485BCD21023287A23AA88E0A60C171F84F6ADE07677A58929166544790E53DDCDC958906156C2F347167B2EE423CFFD98357220C930BBC214C3848B738F082D2D37942AEE23939EF0F375EE805C30C7820D1307911C39596998694903DB4C4B1A98675A92CCD55A6898D453317D1D211DEB869D90733A2C17C79E9C828DF18848C9E1F22AA613E29147E68C018799CEDB70986F82198719275A7298798231A7663CB2E750F2FBC732E9289FCA2026A36F592E822B7C41D1E8F254A61F3152F954E6E1469D878B4613CD4140C07D9FA961DC47B0F483F8894F0644799A2252A638E8E8CB1FFC1185EC76D7FD40C25D5E200EE40DD6E73AC6E7192860A904A8DDA8A775185C7321642E2E691DED1242CF32EC59B82A61C5E8164468F7FB1221B4D735E84D137CC480602FA35C7214AF8B16D322DB28BED2D0295AD1C8F62327EA2210A318B8FA741908619955B3353DCA51B5627B204ADD3D451BB655B55F3E7F6E5AB08BE27FE6D2F6115AB8571A66660544BDCEC41722F8208AB31B7C0683AC56AD2206B9C5A750C4D703C4B1216A3EFF5586041FFA2860E1EA7EE10422AA0450F22B149683C0B08E8717A5E4ADD786F19D2136ADEB18E4474D8436509C8968DA9687F7F8BE31B7718271FCC740C45BC70A69BE9BE118D0FB58A68E63B4CCC27DB9CDAB60D82274EDFDFF004062B103C8660000');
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
INSERT INTO "spans" VALUES(1,0,1,1,6,1767484800,1767513600,1000000,1000000,'slurm',3600,28800000000,25920000000,0,2880000000,0,0,28800000000,0,8000000000,75161927680,0,0,1,1);
INSERT INTO "spans" VALUES(2,0,2,1,5,1767571200,1767578400,1000000,1000000,'slurm',3600,7200000000,0,7200000000,0,0,0,7200000000,0,2000000000,NULL,0,0,1,2);
INSERT INTO "spans" VALUES(3,0,3,2,6,1767571200,1767592800,1000000,1000000,'slurm',3600,21600000000,3240000000,0,18360000000,0,0,21600000000,0,6000000000,75161927680,0,0,1,3);
INSERT INTO "spans" VALUES(4,0,4,3,4,1767571200,1767578400,1000000,1000000,'slurm',3600,7200000000,720000000,0,6480000000,0,0,7200000000,0,2000000000,75161927680,0,0,1,4);
INSERT INTO "spans" VALUES(5,0,5,4,6,1767571200,1767578400,1000000,1000000,'slurm',3600,7200000000,6480000000,0,720000000,0,0,7200000000,720000000,2000000000,75161927680,0,0,1,5);
INSERT INTO "spans" VALUES(6,0,5,5,6,1767571200,1767578400,1000000,1000000,'slurm',3600,7200000000,0,0,7200000000,0,0,7200000000,0,2000000000,75161927680,0,0,1,6);
INSERT INTO "spans" VALUES(7,0,6,6,7,1767571200,1767574800,1000000,1000000,'slurm',900,3600000000,1080000000,0,2520000000,0,1080000000,3600000000,0,1000000000,4294967296,0,0,1,7);
INSERT INTO "spans" VALUES(8,0,7,4,3,1767571200,1767578400,0,0,'slurm',3600,0,0,0,0,720000000,0,0,0,0,75161927680,0,0,1,8);
INSERT INTO "spans" VALUES(9,1,8,1,2,1767582000,1767585600,1000000,1000000,'slurm',0,3600000000,0,0,0,0,0,0,0,0,NULL,0,0,1,9);
INSERT INTO "spans" VALUES(10,2,0,1,1,1767484800,1767513600,1000000,0,'',3600,28800000000,0,0,0,0,0,28800000000,0,8000000000,NULL,0,0,1,10);
INSERT INTO "spans" VALUES(11,2,0,1,1,1767571200,1767578400,1000000,0,'',3600,7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,0,0,1,11);
INSERT INTO "spans" VALUES(12,2,0,2,1,1767571200,1767592800,1000000,0,'',3600,21600000000,0,0,0,0,0,21600000000,0,6000000000,NULL,0,0,1,12);
INSERT INTO "spans" VALUES(13,2,0,3,1,1767571200,1767578400,1000000,0,'',3600,7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,0,0,1,13);
INSERT INTO "spans" VALUES(14,2,0,4,1,1767571200,1767578400,1000000,0,'',3600,7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,0,0,1,14);
INSERT INTO "spans" VALUES(15,2,0,5,1,1767571200,1767578400,1000000,0,'',3600,7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,0,0,1,15);
INSERT INTO "spans" VALUES(16,2,0,6,1,1767571200,1767578400,1000000,0,'',3600,7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,0,0,1,16);
INSERT INTO "spans" VALUES(17,2,0,7,1,1767571200,1767578400,1000000,0,'',3600,7200000000,0,0,0,0,0,7200000000,0,2000000000,NULL,0,0,1,17);
INSERT INTO "spans" VALUES(18,3,0,7,1,1767571200,1767578400,1000000,0,'',0,7200000000,0,0,0,0,0,0,0,0,NULL,0,0,1,18);
INSERT INTO "spans" VALUES(19,4,0,8,1,1768910400,1768912500,1000000,1000000,'prometheus',3600,2100000000,1050000000,0,1050000000,0,0,0,0,0,NULL,-1,0,0,0);
INSERT INTO "spans" VALUES(20,1,9,8,8,1768910400,1768912500,1000000,1000000,'prometheus',3600,2100000000,1050000000,0,1050000000,0,0,0,0,0,NULL,-1,0,0,0);
INSERT INTO "spans" VALUES(21,0,10,9,6,1798845803,1798845813,1000000,1000000,'slurm',900,10000000,8600000,0,1400000,0,0,10000000,0,5478496,65498251264,0,0,3,1);
INSERT INTO "spans" VALUES(22,0,11,10,12,1798845803,1798845813,1000000,1000000,'slurm',900,10000000,0,10000000,0,0,0,10000000,0,847504,0,0,0,3,2);
INSERT INTO "spans" VALUES(23,0,12,10,11,1798845803,1798845813,0,0,'process',900,0,0,0,0,1000000,0,0,0,0,1073741824,0,0,3,3);
INSERT INTO "spans" VALUES(24,0,13,11,10,1798845803,1798845813,428571,428571,'process',900,4285710,0,0,0,0,0,4285710,0,513355,1073741824,0,0,3,4);
INSERT INTO "spans" VALUES(25,2,0,9,1,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,5478496,NULL,0,0,3,5);
INSERT INTO "spans" VALUES(26,2,0,10,1,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,847504,NULL,0,0,3,6);
INSERT INTO "spans" VALUES(27,2,0,12,9,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,1197840,NULL,0,0,3,7);
INSERT INTO "spans" VALUES(28,2,0,13,9,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,540960,NULL,0,0,3,8);
INSERT INTO "spans" VALUES(29,2,0,14,9,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,10000000,0,540960,NULL,0,0,3,9);
INSERT INTO "spans" VALUES(30,2,0,15,9,1798845803,1798845813,1000000,0,'',900,10000000,0,0,0,0,0,2000000,0,61080,NULL,0,0,3,10);
INSERT INTO "spans" VALUES(53,1,14,16,14,1798845803,1798845804,250000,250000,'kubernetes',0,250000,0,0,0,0,0,0,0,0,NULL,0,0,5,4);
INSERT INTO "spans" VALUES(54,0,14,16,14,1798845804,1798845813,250000,250000,'kubernetes',900,2250000,0,2250000,0,0,0,2250000,0,135000,0,0,0,5,1);
INSERT INTO "spans" VALUES(55,2,0,16,13,1798845804,1798845813,1000000,0,'',900,9000000,0,0,0,0,0,9000000,0,540000,NULL,0,0,5,2);
INSERT INTO "spans" VALUES(56,2,0,17,13,1798845804,1798845813,1000000,0,'',900,9000000,0,0,0,0,0,9000000,0,540000,NULL,0,0,5,3);
INSERT INTO "spans" VALUES(92,3,0,15,9,1798845805,1798845813,1000000,0,'',0,8000000,0,0,0,0,0,0,0,0,NULL,0,0,3,11);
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
