BEGIN TRANSACTION;
CREATE TABLE arrivals (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	post_id BIGINT NOT NULL, 
	UNIQUE (post_id)
);
INSERT INTO "arrivals" VALUES(1,14);
INSERT INTO "arrivals" VALUES(2,35);
INSERT INTO "arrivals" VALUES(3,59);
CREATE TABLE changes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	post_id BIGINT NOT NULL
);
CREATE TABLE citations (
	url TEXT NOT NULL, 
	feed_id BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (url, feed_id)
);
INSERT INTO "citations" VALUES('http://hive.example/',6,1798782300);
CREATE TABLE counters (
	day TEXT NOT NULL, 
	name TEXT NOT NULL, 
	value BIGINT NOT NULL, 
	PRIMARY KEY (day, name)
);
INSERT INTO "counters" VALUES('2027-01-01','admitted',15);
INSERT INTO "counters" VALUES('2027-01-01','blogs rejected',2);
INSERT INTO "counters" VALUES('2027-01-01','failed',1);
INSERT INTO "counters" VALUES('2027-01-01','feeds found',13);
INSERT INTO "counters" VALUES('2027-01-01','fetched',14);
INSERT INTO "counters" VALUES('2027-01-01','pings',12);
INSERT INTO "counters" VALUES('2027-01-01','posts added',29);
INSERT INTO "counters" VALUES('2027-01-01','posts rejected',31);
INSERT INTO "counters" VALUES('2027-01-01','requests',43);
CREATE TABLE crawlers (
	name TEXT NOT NULL, 
	is_service BOOLEAN NOT NULL, 
	started_at DOUBLE NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	paused_by TEXT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE deliveries (
	id TEXT NOT NULL, 
	search_id BIGINT NOT NULL, 
	post_id BIGINT NOT NULL, 
	body TEXT NOT NULL, 
	due DOUBLE NOT NULL, 
	attempts INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE facts (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('format','1');
INSERT INTO "facts" VALUES('standing','db604ccc8a5e9eb5');
INSERT INTO "facts" VALUES('index stamp','6b50f4d1592f830a 8');
CREATE TABLE feeds (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	task_id BIGINT NOT NULL, 
	url TEXT NOT NULL, 
	home TEXT NOT NULL, 
	site TEXT NOT NULL, 
	site_hash BIGINT NOT NULL, 
	host TEXT NOT NULL, 
	folder TEXT NOT NULL, 
	found_at BIGINT NOT NULL, 
	found_by TEXT NOT NULL, 
	found_via TEXT NOT NULL, 
	source_id BIGINT, 
	is_site BOOLEAN NOT NULL, 
	advertised BOOLEAN NOT NULL, 
	listed BOOLEAN NOT NULL, 
	private BOOLEAN NOT NULL, 
	title TEXT NOT NULL, 
	description TEXT NOT NULL, 
	language TEXT NOT NULL, 
	state VARCHAR(20) NOT NULL, 
	fetch_articles BOOLEAN, 
	muted BOOLEAN NOT NULL, 
	ruling TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	score DOUBLE NOT NULL, 
	judged_at BIGINT, 
	rejected_since BIGINT, 
	needs_judging BOOLEAN NOT NULL, 
	inlinks INTEGER NOT NULL, 
	pings INTEGER NOT NULL, 
	pinged_at BIGINT, 
	posts INTEGER NOT NULL, 
	rejected_posts INTEGER NOT NULL, 
	updated_at BIGINT, 
	gaps INTEGER NOT NULL, 
	gap_at BIGINT, 
	reasons JSON NOT NULL, 
	UNIQUE (task_id)
);
INSERT INTO "feeds" VALUES(1,6898782840744829107,'http://carnet.example/feed.xml','http://carnet.example/','http://carnet.example/',-157813249517025222,'carnet.example','',1798782301,'ping, <link>','http://carnet.example/',1,0,1,0,0,'','','fr','removed',NULL,0,'','accepted',0.0125,NULL,NULL,0,0,0,NULL,0,0,NULL,0,NULL,'[]');
INSERT INTO "feeds" VALUES(2,2604695022701741320,'http://daidokoro.example/feed.xml','http://daidokoro.example/','http://daidokoro.example/',3945107034562644702,'daidokoro.example','',1798782301,'ping, <link>','http://daidokoro.example/',1,0,1,0,0,'','','ja','removed',NULL,0,'','accepted',0.0125,NULL,NULL,0,0,0,NULL,0,0,NULL,0,NULL,'[]');
INSERT INTO "feeds" VALUES(3,-5482661280865033953,'http://offbyone.example/feed.xml','http://offbyone.example/','http://offbyone.example/',-4568756306305801597,'offbyone.example','',1798782301,'ping, <link>','http://offbyone.example/',1,0,1,0,0,'','','en','removed',NULL,0,'','accepted',0.0125,NULL,NULL,0,0,0,NULL,0,0,NULL,0,NULL,'[]');
INSERT INTO "feeds" VALUES(4,4555137327698137824,'http://dacha.example/feed.xml','http://dacha.example/','http://dacha.example/',6548064101582712438,'dacha.example','',1798782301,'ping, <link>','http://dacha.example/',1,0,1,0,0,'','','ru','removed',NULL,0,'','accepted',0.0125,NULL,NULL,0,0,0,NULL,0,0,NULL,0,NULL,'[]');
INSERT INTO "feeds" VALUES(5,8687149860100716895,'http://plot23.example/feed.xml','http://plot23.example/','http://plot23.example/',7169972846370169006,'plot23.example','',1798782301,'ping, <link>','http://plot23.example/',1,0,1,0,0,'','','en','removed',NULL,0,'','accepted',0.0003,NULL,NULL,0,0,0,NULL,0,0,NULL,0,NULL,'[]');
INSERT INTO "feeds" VALUES(6,-6600967579778932323,'http://slowgarden.example/feed.xml','http://slowgarden.example/','http://slowgarden.example/',5825852834516399026,'slowgarden.example','',1798782301,'ping, <link>','http://slowgarden.example/',1,0,1,0,0,'The Slow Garden','','en','active',NULL,0,'','accepted',0.0038,1798782301,NULL,0,3,0,NULL,3,0,1798782301,0,NULL,'[{"signal": "inlinks", "weight": -1.2, "detail": "linked from 3 accepted blogs"}]');
INSERT INTO "feeds" VALUES(7,5267983608897670358,'http://gleis7.example/feed.xml','http://gleis7.example/','http://gleis7.example/',1196934866652718359,'gleis7.example','',1798782301,'ping, <link>','http://gleis7.example/',1,0,1,0,0,'Gleis 7','','de','active',NULL,0,'','accepted',0.0125,1798782301,NULL,0,0,0,NULL,2,0,1798782301,0,NULL,'[]');
INSERT INTO "feeds" VALUES(8,2191090322109837294,'http://casinobonus.example/feed.xml','http://casinobonus.example/','http://casinobonus.example/',9111498417203298158,'casinobonus.example','',1798782301,'ping, <link>','http://casinobonus.example/',1,0,1,0,0,'Best Casino Bonus Guide','','en','active',NULL,0,'','rejected',1.0,1798782301,1798782301,0,0,0,NULL,0,16,1798782301,0,NULL,'[{"signal": "stuffing", "weight": 4.9, "detail": "38% of a typical post''s keywords are repeats of a few, such as \u201ccasino\u201d"}, {"signal": "concentrated_links", "weight": 3.07, "detail": "16 of 16 posts link to luckyspin.example, which gets 100% of links"}, {"signal": "lookalike_titles", "weight": 2.59, "detail": "titles share 61% of their words; \u201cbest\u201d is in 16 of 16"}, {"signal": "affiliate_links", "weight": 2.23, "detail": "16 of 16 posts carry affiliate links"}, {"signal": "search_bait", "weight": 1.68, "detail": "14% of a typical post''s text repeats the words of its title"}, {"signal": "lookalike_posts", "weight": 0.87, "detail": "100% of a typical post''s phrases recur in other posts"}, {"signal": "compressible", "weight": 0.8, "detail": "21% of a typical post''s phrases are repeats"}, {"signal": "burst", "weight": 0.25, "detail": "16 of 16 posts are dated in runs, under an hour apart"}]');
INSERT INTO "feeds" VALUES(9,5432395954229081584,'http://crumb.example/feed.xml','http://crumb.example/','http://crumb.example/',207925768898565659,'crumb.example','',1798782301,'ping, <link>','http://crumb.example/',1,0,1,0,0,'','','en','removed',NULL,0,'','accepted',0.0125,NULL,NULL,0,0,0,NULL,0,0,NULL,0,NULL,'[]');
INSERT INTO "feeds" VALUES(10,-8030172559537538562,'http://telescopes.example/feed.xml','http://telescopes.example/','http://telescopes.example/',-3949406459051890007,'telescopes.example','',1798782301,'ping, <link>','http://telescopes.example/',1,0,1,0,0,'Two Telescopes','','en','active',NULL,0,'','accepted',0.0125,1798782301,NULL,0,0,0,NULL,2,0,1798782301,0,NULL,'[]');
INSERT INTO "feeds" VALUES(11,-5793741168581685592,'http://balcony.example/feed.xml','http://balcony.example/','http://balcony.example/',-3442919438285489641,'balcony.example','',1798782301,'ping, <link>','http://balcony.example/',1,0,1,0,0,'','','en','removed',NULL,0,'','accepted',0.0003,NULL,NULL,0,0,0,NULL,0,0,NULL,0,NULL,'[]');
INSERT INTO "feeds" VALUES(12,7992500022256399490,'http://cheap-pills-online-now.freeblogs.example/feed.xml','http://cheap-pills-online-now.freeblogs.example/','http://cheap-pills-online-now.freeblogs.example/',7258677414659590689,'cheap-pills-online-now.freeblogs.example','',1798782301,'ping, <link>','http://cheap-pills-online-now.freeblogs.example/',1,0,1,0,0,'','','en','removed',NULL,0,'','rejected',1.0,NULL,1798782301,0,0,0,NULL,0,0,NULL,0,NULL,'[]');
INSERT INTO "feeds" VALUES(13,5906146619783819793,'http://hive.example/feed.xml','http://hive.example/','http://hive.example/',1774060616829292196,'hive.example','',1798782303,'post, <link>','http://hive.example/',1,0,1,0,0,'Notes from the Hive','','en','active',NULL,0,'','accepted',0.0038,1798782303,NULL,0,3,0,NULL,2,0,1798782303,0,NULL,'[{"signal": "inlinks", "weight": -1.2, "detail": "linked from 3 accepted blogs"}]');
CREATE TABLE fingerprints (
	fingerprint BIGINT NOT NULL, 
	feed_id BIGINT NOT NULL, 
	published BIGINT, 
	PRIMARY KEY (fingerprint, feed_id)
)
 WITHOUT ROWID

;
INSERT INTO "fingerprints" VALUES(-5941851143840385222,6,1798782300);
INSERT INTO "fingerprints" VALUES(-4636583216360103202,8,1798363980);
INSERT INTO "fingerprints" VALUES(-4367342349733377816,6,1798782300);
INSERT INTO "fingerprints" VALUES(-4199064414567680690,8,1798366860);
INSERT INTO "fingerprints" VALUES(-3568920929063389592,8,1798363980);
INSERT INTO "fingerprints" VALUES(-2631411247078485620,8,1798365660);
INSERT INTO "fingerprints" VALUES(-2472364578384400039,8,1798365900);
INSERT INTO "fingerprints" VALUES(-2323566176687956978,8,1798364460);
INSERT INTO "fingerprints" VALUES(-1948586928774488602,8,1798364940);
INSERT INTO "fingerprints" VALUES(1336820451242159146,8,1798366380);
INSERT INTO "fingerprints" VALUES(1689910691787419516,8,1798363980);
INSERT INTO "fingerprints" VALUES(1825304758754896780,6,1798782300);
INSERT INTO "fingerprints" VALUES(2503340892389559501,8,1798365180);
INSERT INTO "fingerprints" VALUES(2740166670652722689,8,1798364940);
INSERT INTO "fingerprints" VALUES(4665185371935519809,8,1798366860);
INSERT INTO "fingerprints" VALUES(5350837238505086833,8,1798365420);
INSERT INTO "fingerprints" VALUES(8502986640276800207,8,1798367340);
CREATE TABLE hosts (
	name TEXT NOT NULL, 
	next_turn DOUBLE NOT NULL, 
	closed_until DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "hosts" VALUES('pings.example',1.79878230107860374452e+09,0.0);
INSERT INTO "hosts" VALUES('balcony.example',1.79878230192501950262e+09,0.0);
INSERT INTO "hosts" VALUES('carnet.example',1.79878230173446297646e+09,0.0);
INSERT INTO "hosts" VALUES('cheap-pills-online-now.freeblogs.example',1.79878230176447820665e+09,0.0);
INSERT INTO "hosts" VALUES('daidokoro.example',1798782301.76521,0.0);
INSERT INTO "hosts" VALUES('gleis7.example',1.79878230178489184384e+09,0.0);
INSERT INTO "hosts" VALUES('offbyone.example',1.79878230178077697749e+09,0.0);
INSERT INTO "hosts" VALUES('casinobonus.example',1.79878230178183317177e+09,0.0);
INSERT INTO "hosts" VALUES('plot23.example',1.79878230180716252323e+09,0.0);
INSERT INTO "hosts" VALUES('slowgarden.example',1.79878230180496764181e+09,0.0);
INSERT INTO "hosts" VALUES('dacha.example',1798782301.80906,0.0);
INSERT INTO "hosts" VALUES('telescopes.example',1.79878230181936740877e+09,0.0);
INSERT INTO "hosts" VALUES('crumb.example',1.79878230181508612633e+09,0.0);
INSERT INTO "hosts" VALUES('hive.example',1.79878230362925696375e+09,0.0);
CREATE TABLE lanes (
	name TEXT NOT NULL, 
	due DOUBLE NOT NULL, 
	leased_until DOUBLE NOT NULL, 
	token BIGINT, 
	PRIMARY KEY (name)
);
INSERT INTO "lanes" VALUES('pings.example#1',1.79878261273214507106e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('balcony.example#1',1.79887609682239365573e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('carnet.example#3',1.79887092478439450261e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('casinobonus.example#3',1.80162169068267965319e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('crumb.example#3',1.79887480291232371328e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('dacha.example#2',1.79887141065379714969e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('daidokoro.example#2',1.79886982267714333537e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('freeblogs.example#1',1.80149387416988134378e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('gleis7.example#3',1.79887526817050218586e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('offbyone.example#1',1.7988767963891272545e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('plot23.example#0',1.7988712864676532745e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('slowgarden.example#3',1.79886958499791669847e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('telescopes.example#3',1.79887438009969043736e+09,0.0,NULL);
INSERT INTO "lanes" VALUES('hive.example#1',1.7988713395333633423e+09,0.0,NULL);
CREATE TABLE links (
	host TEXT NOT NULL, 
	folder TEXT NOT NULL, 
	feed_id BIGINT NOT NULL, 
	PRIMARY KEY (host, folder, feed_id)
)
 WITHOUT ROWID

;
INSERT INTO "links" VALUES('hive.example','',6);
CREATE TABLE misses (
	id INTEGER NOT NULL, 
	times INTEGER NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE passes (
	digest TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
CREATE TABLE pings (
	owner TEXT NOT NULL, 
	task_id BIGINT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (owner, task_id)
);
CREATE TABLE posts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	feed_id BIGINT NOT NULL, 
	state SMALLINT NOT NULL, 
	guid_hash BIGINT NOT NULL, 
	link_hash BIGINT NOT NULL, 
	title_hash BIGINT NOT NULL, 
	text_hash BIGINT NOT NULL, 
	date_hash BIGINT NOT NULL, 
	url_hash BIGINT NOT NULL, 
	published BIGINT, 
	seen BIGINT NOT NULL, 
	live BOOLEAN NOT NULL, 
	is_page BOOLEAN NOT NULL, 
	size INTEGER NOT NULL, 
	language TEXT NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT NOT NULL, 
	author TEXT NOT NULL, 
	tags TEXT NOT NULL, 
	enclosure TEXT NOT NULL, 
	enclosure_type TEXT NOT NULL, 
	duration BIGINT, 
	links TEXT NOT NULL, 
	text TEXT NOT NULL
);
INSERT INTO "posts" VALUES(14,6,0,0,-4608054296408419926,-7896754546924956719,-4306840384743881608,-2425554397976589327,8164975476704898650,1798782300,1798782301,0,0,144,'en','http://slowgarden.example/posts/0','Tomatoes on a north wall','','','','',NULL,'http://hive.example/','Nobody thought that they would ripen, yet the garden gave us four kilos. The trick came from a beekeeper up the road, who paints her wall white.');
INSERT INTO "posts" VALUES(15,6,0,0,1609681901379108784,1050978064127883615,-7450933424505877515,-3109106148273040054,-8253378758109587579,1797659100,1798782301,0,0,79,'en','http://slowgarden.example/posts/1','What the frost took','','','','',NULL,'','We lost the dahlias and half of the beans. The leeks, as usual, did not notice.');
INSERT INTO "posts" VALUES(16,6,0,0,-2191330151522002057,-4082852276494524540,-7601955322729335396,3588295643157599431,-6759009667358910661,1796311260,1798782301,0,0,98,'en','http://slowgarden.example/posts/2','A pond in a bathtub','','','','',NULL,'','Three weeks after we sank it into the garden, a frog moved in. It has since been joined by snails.');
INSERT INTO "posts" VALUES(17,7,0,0,-4608054296408419926,-5763166667875662295,-8406726344175846266,-4585439907195136001,-2772352046735610385,1798574940,1798782301,0,0,112,'de','http://gleis7.example/posts/0','Mit dem Nachtzug nach Wien','','','','',NULL,'','Die Liege war schmal, aber der Kaffee am Morgen hat alles wieder gutgemacht. Um sieben standen wir an der Donau.');
INSERT INTO "posts" VALUES(18,7,0,0,1609681901379108784,-3690377830011355109,948840806771781452,-6005774733006664854,-2128798606196512946,1797451740,1798782301,0,0,89,'de','http://gleis7.example/posts/1','Die schönsten Bahnhöfe im Harz','','','','',NULL,'','Zwischen Wernigerode und dem Brocken hält der Zug an Orten, die auf keiner Karte stehen.');
INSERT INTO "posts" VALUES(19,8,1,0,-4608054296408419926,7560737680823400020,2518654240081486011,-7306780048434598258,129574429555089248,1798367580,1798782301,0,0,184,'en','http://casinobonus.example/posts/0','Best online slots casino bonus in Ohio','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Ohio? The best online casino for slots gives the best casino bonus. Claim your online casino bonus and play slots at the best online casino.');
INSERT INTO "posts" VALUES(20,8,1,0,1609681901379108784,-8120674399710812421,-8914966414535294158,-3839308811845984321,-9129306220512871022,1798367340,1798782301,0,0,187,'en','http://casinobonus.example/posts/1','Best online slots casino bonus in Ontario','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Ontario? The best online casino for slots gives the best casino bonus. Claim your online casino bonus and play slots at the best online casino.');
INSERT INTO "posts" VALUES(21,8,1,0,-2191330151522002057,-7189332893194118069,6799686882772863678,-4278829103187219853,-4257691677348092279,1798367100,1798782301,0,0,187,'en','http://casinobonus.example/posts/2','Best online slots casino bonus in Bavaria','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Bavaria? The best online casino for slots gives the best casino bonus. Claim your online casino bonus and play slots at the best online casino.');
INSERT INTO "posts" VALUES(22,8,1,0,-7542447014413019466,-8702241753852035954,-470732163570611152,8210878068808268029,6913195650003850796,1798366860,1798782301,0,0,184,'en','http://casinobonus.example/posts/3','Best online slots casino bonus in Kent','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Kent? The best online casino for slots gives the best casino bonus. Claim your online casino bonus and play slots at the best online casino.');
INSERT INTO "posts" VALUES(23,8,1,0,-7292950093990547120,258823692720730423,-6730048470557704154,-9189893444478565991,2958154066638905102,1798366620,1798782301,0,0,190,'en','http://casinobonus.example/posts/4','Best online roulette casino bonus in Ohio','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Ohio? The best online casino for roulette gives the best casino bonus. Claim your online casino bonus and play roulette at the best online casino.');
INSERT INTO "posts" VALUES(24,8,1,0,-7062853199282012435,-4634261529634652136,4244352969870996059,4717329791585612362,-8866645205221175789,1798366380,1798782301,0,0,193,'en','http://casinobonus.example/posts/5','Best online roulette casino bonus in Ontario','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Ontario? The best online casino for roulette gives the best casino bonus. Claim your online casino bonus and play roulette at the best online casino.');
INSERT INTO "posts" VALUES(25,8,1,0,-7841248586340847686,-6402420770726327511,-1599851273286083705,7408943054637791033,-3841859905187206654,1798366140,1798782301,0,0,193,'en','http://casinobonus.example/posts/6','Best online roulette casino bonus in Bavaria','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Bavaria? The best online casino for roulette gives the best casino bonus. Claim your online casino bonus and play roulette at the best online casino.');
INSERT INTO "posts" VALUES(26,8,1,0,-3105394614638258999,-8786658317121084889,-3937747282808204324,4299620097737991489,-527976087700210405,1798365900,1798782301,0,0,190,'en','http://casinobonus.example/posts/7','Best online roulette casino bonus in Kent','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Kent? The best online casino for roulette gives the best casino bonus. Claim your online casino bonus and play roulette at the best online casino.');
INSERT INTO "posts" VALUES(27,8,1,0,-4678525925401888837,6121066773915971744,5765818564034714219,9070781271176338693,-7644251135575267666,1798365660,1798782301,0,0,184,'en','http://casinobonus.example/posts/8','Best online poker casino bonus in Ohio','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Ohio? The best online casino for poker gives the best casino bonus. Claim your online casino bonus and play poker at the best online casino.');
INSERT INTO "posts" VALUES(28,8,1,0,-90816859071659229,-7194812815697368470,-2083368638921860565,3781298841095360830,-9220501546962754252,1798365420,1798782301,0,0,187,'en','http://casinobonus.example/posts/9','Best online poker casino bonus in Ontario','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Ontario? The best online casino for poker gives the best casino bonus. Claim your online casino bonus and play poker at the best online casino.');
INSERT INTO "posts" VALUES(29,8,1,0,-1552997589211422430,1178494236209234152,1781623464462902205,-5206531162335093909,-2922896210904995388,1798365180,1798782301,0,0,187,'en','http://casinobonus.example/posts/10','Best online poker casino bonus in Bavaria','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Bavaria? The best online casino for poker gives the best casino bonus. Claim your online casino bonus and play poker at the best online casino.');
INSERT INTO "posts" VALUES(30,8,1,0,8317584112416447780,843161417185520143,6057180999088775830,-1366170247207563576,4471426897748994248,1798364940,1798782301,0,0,184,'en','http://casinobonus.example/posts/11','Best online poker casino bonus in Kent','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Kent? The best online casino for poker gives the best casino bonus. Claim your online casino bonus and play poker at the best online casino.');
INSERT INTO "posts" VALUES(31,8,1,0,-7313068277221585934,-6788142006723290146,-7083997603809114743,-7142611309056362373,3279581689069228612,1798364700,1798782301,0,0,192,'en','http://casinobonus.example/posts/12','Best online blackjack casino bonus in Ohio','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Ohio? The best online casino for blackjack gives the best casino bonus. Claim your online casino bonus and play blackjack at the best online casino.');
INSERT INTO "posts" VALUES(32,8,1,0,8029150107314957914,7205740011190860438,4642348557737391193,-640244245959226565,1807301968714540924,1798364460,1798782301,0,0,195,'en','http://casinobonus.example/posts/13','Best online blackjack casino bonus in Ontario','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Ontario? The best online casino for blackjack gives the best casino bonus. Claim your online casino bonus and play blackjack at the best online casino.');
INSERT INTO "posts" VALUES(33,8,1,0,-5821899730284835833,5450739061127011043,6873507607630928037,1057884328630128482,8408862537596399477,1798364220,1798782301,0,0,195,'en','http://casinobonus.example/posts/14','Best online blackjack casino bonus in Bavaria','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Bavaria? The best online casino for blackjack gives the best casino bonus. Claim your online casino bonus and play blackjack at the best online casino.');
INSERT INTO "posts" VALUES(34,8,1,0,-7116422131901396375,1966852507144960000,373427370325175503,1297800299132353704,-6447515540977363680,1798363980,1798782301,0,0,192,'en','http://casinobonus.example/posts/15','Best online blackjack casino bonus in Kent','','','','',NULL,'http://luckyspin.example/?aff=3','Looking for the best online casino bonus in Kent? The best online casino for blackjack gives the best casino bonus. Claim your online casino bonus and play blackjack at the best online casino.');
INSERT INTO "posts" VALUES(38,10,0,0,-4608054296408419926,-5082064805555188959,6771577203903742373,-766874547683230587,-8999007610572431061,1798436700,1798782301,0,0,94,'en','http://telescopes.example/posts/0','Saturn from a city garden','','','http://telescopes.example/0.mp3','audio/mpeg',1500,'','In this episode we find out how much of the rings a cheap telescope shows under street lights.');
INSERT INTO "posts" VALUES(39,10,0,0,1609681901379108784,-5112555881304990836,3727403940963321879,-4320876129051231208,5346706944104285288,1797313500,1798782301,0,0,93,'en','http://telescopes.example/posts/1','Why the moon looks bigger on the horizon','','','http://telescopes.example/1.mp3','audio/mpeg',1560,'','A listener asks an old question, and we measure the answer with an aspirin at arm’s length.');
INSERT INTO "posts" VALUES(59,13,0,0,-4608054296408419926,7253058613117491055,2142873541117030243,5598716056987073470,-7595087125560379142,1798747740,1798782303,0,0,94,'en','http://hive.example/posts/0','The first swarm','','','','',NULL,'','It hung from the pear tree for an hour, which was just long enough to find a box and my nerve.');
INSERT INTO "posts" VALUES(60,13,0,0,1609681901379108784,5878612187483968747,-4228691813878443725,-3250807960236802390,7263152073391830750,1797624540,1798782303,0,0,82,'en','http://hive.example/posts/1','Planting a garden for bees','','','','',NULL,'','Borage, thyme and a lawn left unmown have done more for the colony than any syrup.');
CREATE TABLE quotas (
	owner TEXT NOT NULL, 
	links INTEGER NOT NULL, 
	since DOUBLE NOT NULL, 
	PRIMARY KEY (owner)
);
INSERT INTO "quotas" VALUES('hive.example',2,1.79878230241346049309e+09);
INSERT INTO "quotas" VALUES('slowgarden.example',1,1.79878230241346049309e+09);
CREATE TABLE robots (
	origin TEXT NOT NULL, 
	expires DOUBLE NOT NULL, 
	rules TEXT NOT NULL, 
	PRIMARY KEY (origin)
);
INSERT INTO "robots" VALUES('http://pings.example',1798868700.67042,'');
INSERT INTO "robots" VALUES('http://carnet.example',1.79886870104670596121e+09,'');
INSERT INTO "robots" VALUES('http://balcony.example',1.79886870104511237145e+09,'');
INSERT INTO "robots" VALUES('http://cheap-pills-online-now.freeblogs.example',1.79886870110328221323e+09,'');
INSERT INTO "robots" VALUES('http://offbyone.example',1.79886870111006426809e+09,'');
INSERT INTO "robots" VALUES('http://casinobonus.example',1.79886870109554171566e+09,'');
INSERT INTO "robots" VALUES('http://daidokoro.example',1.79886870109997272495e+09,'');
INSERT INTO "robots" VALUES('http://gleis7.example',1.79886870110743451122e+09,'');
INSERT INTO "robots" VALUES('http://slowgarden.example',1.79886870112062239646e+09,'');
INSERT INTO "robots" VALUES('http://plot23.example',1.79886870111775350571e+09,'');
INSERT INTO "robots" VALUES('http://dacha.example',1.79886870109859871866e+09,'');
INSERT INTO "robots" VALUES('http://telescopes.example',1.7988687011253194809e+09,'');
INSERT INTO "robots" VALUES('http://crumb.example',1.79886870108962082862e+09,'');
INSERT INTO "robots" VALUES('http://hive.example',1.79886870257048797606e+09,'');
CREATE TABLE rules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	scope TEXT NOT NULL, 
	target TEXT NOT NULL, 
	action TEXT NOT NULL, 
	made_at DOUBLE NOT NULL, 
	note TEXT NOT NULL
);
CREATE TABLE samples (
	feed_id INTEGER NOT NULL, 
	sample BLOB NOT NULL, 
	PRIMARY KEY (feed_id)
);
INSERT INTO "samples" VALUES(6,X'0378017592CB6EDB400C45FF45EB49C0F7E35B0C2F6444818B3A51E0284DFBF7BDB28BAE124898A1486A787938870367579628D1F86FF2789E2FEFCB60B3418F34A6D7F5B43EFD996E1FBBE31EBEAF87695B5FE66D5DDEA73DF1BA9DB17FCE97CB741C87E9FCE3D7F2B8FC9E5FDE2ECBEE6835378F4235F6484AB2461D12D46A1198CE2191EEBB29A682677011B2D905DEE2686E329C50E552C92A43CA28223A6A483B912695DE4CB45769431D61C5CF30433CC57CF786B906B9C9D0D4924C57876941445820F8C134524DD43A553513F551595CC9D22BDDAA23D1CF83B77139B329C428A4891C7100A86678F35780B3EF7C2FEBFBF61DDDCFF38CD8F47CBDE500F6FA730789D71C28935A47B732B9AB6186C2910DADBB48E3A0064AF828124A78684B814F67EE87DCF5010C4B7C7101BAEEFAB6F37559BE13F8B6BE3E41E069DECEDBC7E99F366180C0BDAA01BC116EE6A30C04B9311854D3E070024A0577F36E8C364345B89921B893834174886485762141A45B0837055E00AD4CF481D10A06A1ACF78E8E7F018CF3AC27');
INSERT INTO "samples" VALUES(7,X'0378017590CB8EC2300C45FF256B6BE4F8ED6FE9B0E8A09656425D0C2024BE1E1758CE4879DCE43ACA3D1E86EE19EA9282B04B0F62EC308FE7CB04BD13E017423BAFD3696A2FBD9FDFEE7B1DDA361E97EBE3766AF092B5DDD7696B07186A88089208277461364A73866E2A5D90D380D01015231D889095893880A452B025235008936939C0E2E6EA2409EC485E8F884048B38C54DD7FAC59182EDAFD2FA28837D0E3BE5E8E4BA5FC87A9CCEF1BE26CDBE5BA57B59F71D93E577375A22DE3EFE38368AC649C05135C29587B142176CAECE2D555CBA8DC582D88ACB06CDD8131D450888A85235283B9BF000E4F0F4D64AA');
INSERT INTO "samples" VALUES(8,X'037801BD58DB6EEA4810FC179E87A3BE4C774F7F4B940712B1DA6C58880239DAFDFB2DA4B3C2486330269C07F0C4606257F55455F7D3134736F5B046E5B88C264A5CFE586DF6EBC2AD16FAA14DCAE275B57FDBEE16F85358F0CE557F7DE9F0F9B52E4F8B97F5FEB0288BDD76F3B65D63B1DFEC0E7B1CFFBF70F1B2DB7E1D4FECFE7CDB2D9E71C5E6EBF5FDDFFDC7DBF6C7FA9FD5DF1F9BF5F1AC4546326B2D1E9ECD49B9B4706BAE9CA5A5450DD356926B325511DC24377176B7C299D1429A73919A141281C712375753322A78CB34C2A1A87B4625E25A3408A73253B0549C34C7336AB42AC159A35412B35A8F672BE17A21A2C0CD2E2BFE2379AD5C0DB7DBC893CAB2BAE27E5518476252215C86DBE3668ADF5333CE46F98C1FF805BED62EF8310EBECC057F7B587D5EC25F0155E249A9CC60E216F80DA596D2ACDDC8C400FE062650220E7A8EE0839600FA132919C0CFF4BBE07F59FD04FCAB6F2DFF5B4017D2704A09808E3D93EC82F2BF69270CF09F8CF5E5F277ECF2DFA43DEFEBEDE151E00B431ACCD347B4479232580D7A325B861E00BE4B0F7CE8D8A8F0C765EDF9DC7D6DD687C3D1036ED47E4D4839432FFBDAD3D37E23861D08E5D006A0031952ABD521152873959084A1DC56F123DA2F3544BD5A346D1546429A7DED5F0ABCAB32E30282A73403E427F571ED3A6FEA38017E0701D3F5FF2E3646283813FD796C0CB600AB7A13AA0668850D91C0CB722A2D0306B86BBF0F62E0AA053C02F731DDBF9B82C9701741EC42CE81E72B529C81463E5160D9B5E007A9D06517F836FCFB86307081B98234D802D3F15F22C9226D39325744AD0DA62B0302FCBB3DF863F7BEFEBCDD03BAA9B3A7FC51DB3165D776A6FCA7D4AFA248D748B3B05B340381F6A122D4DF907534491026D1598C36008266019F7B901BBC45BCCDF200AB5D136EF31B8071F4A71BC00C2A065DD708FE670E30B9013BA36250FEA6464DE1C36805B0F2A65AA67232287EEE5AF023E0BFAAFEF7827E0AF823F53F2BF68FE13F15EBCBEA5FB36BC0770C1F46CBFFB2F4CF01FFAACA8FF0307DFA7037F897A51FA9B4DB011CA73C23A39F763980BE6C56AFEF7FE1F54DF28F814A608443180461A8935E3112EA59C2691034D02131B89EB6403A5726A475640D2C6FF081D1E98F1AF41EBD073A3BD763AAC100A93BFD617C0FD32A4FC6780A030A633FA90FE64A5DFC6D1CFF2B1DD865FCEF348089645C67609E139CCFDF042E63EE1CEEA80D34DFD1CA722A2D030AA4EBBFF9200AE699C0B7013FD60C4C76E3730EA6C25D2EEE02A4EEEE2E78900ACDF081A9F8F70DE1A442C339D05C411A44A0C9E5DEC7FFF93F88E2C96D');
INSERT INTO "samples" VALUES(10,X'03780175904B6E84300C86EF92B555F991F87116340BDA320C2A0312D0457BFA9AB26DA324766C2BFE3F771D5978153544385D731624B8F7F33E4054C01784723CA6BDFCBAE7F3CA5D7757F6FEF8DC9602E5BEADCF346FD3F19566ECB7F7612937E8728731490B222032699AFD14489C9D436B006581D56666C01C28B9D881A5AA554C79C08DD0531929B0A947448B48D7C9B9D6FC41D08C449AD3D9314FB29864D33FB1E8C29AA7FD189661FB0FEDB9AE27D8BCAE1F895F5EA7713C8BCB63DDA6EF4C5D70AD910A32236823C194764ED2D458330A4C8CAE952C299422F9B8259BB267395105A99EE368522FE9B71F48406486');
INSERT INTO "samples" VALUES(13,X'037801758F4B6AC3500C45F7F2C6A2E8FF598BC9C0A14E1A48D362A774FB95930E5B784F48E882CE99268ACAD0084578B4C98202A7F9BA2D500AF88230DEBE6EE7F168F7F1B97BD6699C2EEB761F30B6EF797D1F0798FAB1A2A23003613809AB039B68A54580661F7371073274CFCE74304D3A5A1C4055415A9C088CE8254C48C021C1AA4202226C199845FBB5FECD1DCE6A7F29243F158E1FEB7C5EFE93F8BCCEB7FB65971CE7797D5D6EDD1C9765FBF569C40837690C96CC304C102C532D43700D946CE67DEB98962AD038522A5D1ADDB91DCD02388DA370CF8A69BAA933819220A917F143E8F003CF9A6185');
CREATE TABLE saved_searches (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	"query" TEXT NOT NULL, 
	any_word BOOLEAN NOT NULL, 
	blog BIGINT, 
	webhook TEXT NOT NULL, 
	saved_at DOUBLE NOT NULL, 
	last_arrival BIGINT NOT NULL, 
	next_call DOUBLE NOT NULL, 
	failures INTEGER NOT NULL, 
	error TEXT NOT NULL, 
	sent BIGINT NOT NULL, 
	delivered_at DOUBLE
);
CREATE TABLE site_entries (
	feed_id BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	url TEXT NOT NULL, 
	lap INTEGER NOT NULL, 
	place INTEGER NOT NULL, 
	depth INTEGER NOT NULL, 
	away INTEGER NOT NULL, 
	purpose VARCHAR(20) NOT NULL, 
	fate VARCHAR(20) NOT NULL, 
	tries INTEGER NOT NULL, 
	error TEXT NOT NULL, 
	stands_for BIGINT NOT NULL, 
	etag TEXT NOT NULL, 
	modified TEXT NOT NULL, 
	digest BIGINT NOT NULL, 
	"indexed" BIGINT NOT NULL, 
	likeness BIGINT NOT NULL, 
	doubted_since DOUBLE, 
	PRIMARY KEY (feed_id, "key")
)
 WITHOUT ROWID

;
CREATE TABLE site_readings (
	feed_id BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	reading BLOB NOT NULL, 
	PRIMARY KEY (feed_id, "key")
);
CREATE TABLE sites (
	feed_id INTEGER NOT NULL, 
	rules JSON NOT NULL, 
	by_spider BOOLEAN NOT NULL, 
	lap INTEGER NOT NULL, 
	is_full BOOLEAN NOT NULL, 
	crawled_at DOUBLE, 
	PRIMARY KEY (feed_id)
);
CREATE TABLE sources (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	task_id BIGINT NOT NULL, 
	location TEXT NOT NULL, 
	depth BIGINT NOT NULL, 
	added_at BIGINT NOT NULL, 
	UNIQUE (task_id)
);
INSERT INTO "sources" VALUES(1,5452845596718112950,'http://pings.example/changes.xml',1,1798782300);
CREATE TABLE subscriptions (
	feed_id INTEGER NOT NULL, 
	token TEXT NOT NULL, 
	callback TEXT NOT NULL, 
	hub TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	secret TEXT NOT NULL, 
	due DOUBLE NOT NULL, 
	attempts INTEGER NOT NULL, 
	expires DOUBLE NOT NULL, 
	error TEXT NOT NULL, 
	PRIMARY KEY (feed_id), 
	UNIQUE (token)
);
CREATE TABLE tasks (
	id INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	lane TEXT NOT NULL, 
	role VARCHAR(20) NOT NULL, 
	origin VARCHAR(20) NOT NULL, 
	reach BIGINT NOT NULL, 
	trust TEXT NOT NULL, 
	source_id BIGINT, 
	via TEXT NOT NULL, 
	due DOUBLE, 
	rank SMALLINT, 
	leads_to BIGINT, 
	etag TEXT NOT NULL, 
	modified TEXT NOT NULL, 
	digest BIGINT, 
	fetched_at DOUBLE, 
	failures INTEGER NOT NULL, 
	failing_since DOUBLE, 
	error TEXT NOT NULL, 
	memo JSON, 
	items BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "tasks" VALUES(-8975444258331824903,'http://plot23.example/','plot23.example#0','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,8687149860100716895,'','',NULL,1.79878230249710249896e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-8228303257278596006,'http://cheap-pills-online-now.freeblogs.example/','freeblogs.example#1','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,7992500022256399490,'','',NULL,1.79878230258234119418e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-8030172559537538562,'http://telescopes.example/feed.xml','telescopes.example#3','feed','ping',1,'pings.example:80',1,'http://telescopes.example/',1.79887438009969043736e+09,NULL,NULL,'','',1655776440054322393,1.79878230254371356965e+09,0,NULL,'','{"rhythm": {"times": [1798436700, 1797313500], "window": 2, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'9DCFD5E46E6E526A9AFB175E026D8261');
INSERT INTO "tasks" VALUES(-6600967579778932323,'http://slowgarden.example/feed.xml','slowgarden.example#3','feed','ping',1,'pings.example:80',1,'http://slowgarden.example/',1.79886958499791669847e+09,NULL,NULL,'','',8404286493184216910,1.79878230250686836242e+09,0,NULL,'','{"rhythm": {"times": [1798782300, 1797659100, 1796311260], "window": 3, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'B28B840C878C0C6E0503F2A4684B279BBD9E11AE951AC770');
INSERT INTO "tasks" VALUES(-6465354727506951244,'http://daidokoro.example/','daidokoro.example#2','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,2604695022701741320,'','',NULL,1.79878230237168717378e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-6329009503669191647,'http://balcony.example/','balcony.example#1','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,-5793741168581685592,'','',NULL,1.79878230255394244195e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-6199530272039088822,'http://crumb.example/','crumb.example#3','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,5432395954229081584,'','',NULL,1.7987823025357887745e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-6084960496244825050,'http://hive.example/posts/1','hive.example#1','unknown','post',0,'pings.example:80',1,'http://plot23.example/feed.xml',NULL,NULL,NULL,'','',NULL,1.79878230301460742945e+09,1,NULL,'HTTP 404 Not Found',NULL,X'');
INSERT INTO "tasks" VALUES(-6061471973926412113,'http://gleis7.example/','gleis7.example#3','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,5267983608897670358,'','',NULL,1.79878230251592826846e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-5793741168581685592,'http://balcony.example/feed.xml','balcony.example#1','feed','ping',1,'pings.example:80',1,'http://balcony.example/',NULL,NULL,NULL,'','',NULL,1798782302.55343,0,NULL,'','{"rhythm": {"times": [1798678620, 1797555420, 1796207580, 1794635100], "window": 4, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'');
INSERT INTO "tasks" VALUES(-5482661280865033953,'http://offbyone.example/feed.xml','offbyone.example#1','feed','ping',1,'pings.example:80',1,'http://offbyone.example/',NULL,NULL,NULL,'','',NULL,1.79878230238729119299e+09,0,NULL,'','{"rhythm": {"times": [1798609500, 1797486300, 1796138460], "window": 3, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'');
INSERT INTO "tasks" VALUES(-5030640316334394047,'http://slowgarden.example/posts/0','slowgarden.example#3','page','post',0,'pings.example:80',1,'http://plot23.example/feed.xml',NULL,NULL,-6600967579778932323,'','',NULL,1.79878230258866763117e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-2341577165651910015,'http://carnet.example/','carnet.example#3','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,6898782840744829107,'','',NULL,1.79878230235394883157e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-2026718682221447475,'http://offbyone.example/','offbyone.example#1','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,-5482661280865033953,'','',NULL,1.79878230238763880729e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-1939801066228708992,'http://casinobonus.example/','casinobonus.example#3','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,2191090322109837294,'','',NULL,1.79878230252928304668e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(-90747936152798761,'http://slowgarden.example/','slowgarden.example#3','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,-6600967579778932323,'','',NULL,1798782302.50734,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(2191090322109837294,'http://casinobonus.example/feed.xml','casinobonus.example#3','feed','ping',1,'pings.example:80',1,'http://casinobonus.example/',1.80162169068267965319e+09,NULL,NULL,'','',8069710499027950497,1.7987823025288696289e+09,0,NULL,'','{"rhythm": {"times": [1798367580, 1798367340, 1798367100, 1798366860, 1798366620, 1798366380, 1798366140, 1798365900, 1798365660, 1798365420, 1798365180, 1798364940, 1798364700, 1798364460, 1798364220, 1798363980], "window": 16, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'506DAD929D86A058A721C30D9CE72A7E2E173D2BC92E346DA3230C63158CB9AF66EA15AA17478D23A96C1FB4E6E849BFB9179EF9B877377B12804C37DFBEBDF3B4273E9C32A4BB696BEB4D9DECBC4DC0895E1597E0B0E933DAF250347C8BE5BC44A6221ED63D3886A6A0437DFF07606E61933BA383D9E4172DF86137979D77EE');
INSERT INTO "tasks" VALUES(2604695022701741320,'http://daidokoro.example/feed.xml','daidokoro.example#2','feed','ping',1,'pings.example:80',1,'http://daidokoro.example/',NULL,NULL,NULL,'','',NULL,1.7987823023713276386e+09,0,NULL,'','{"rhythm": {"times": [1798505820, 1797382620], "window": 2, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'');
INSERT INTO "tasks" VALUES(3403105820843410524,'http://telescopes.example/','telescopes.example#3','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,-8030172559537538562,'','',NULL,1.79878230254401373861e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(4555137327698137824,'http://dacha.example/feed.xml','dacha.example#2','feed','ping',1,'pings.example:80',1,'http://dacha.example/',NULL,NULL,NULL,'','',NULL,1.79878230239590406413e+09,0,NULL,'','{"rhythm": {"times": [1798471260, 1797348060], "window": 2, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'');
INSERT INTO "tasks" VALUES(5267983608897670358,'http://gleis7.example/feed.xml','gleis7.example#3','feed','ping',1,'pings.example:80',1,'http://gleis7.example/',1.79887526817050218586e+09,NULL,NULL,'','',4990881662170011961,1.79878230251560568804e+09,0,NULL,'','{"rhythm": {"times": [1798574940, 1797451740], "window": 2, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'B90A8726C62B5E0B95D58428532C00A8');
INSERT INTO "tasks" VALUES(5432395954229081584,'http://crumb.example/feed.xml','crumb.example#3','feed','ping',1,'pings.example:80',1,'http://crumb.example/',NULL,NULL,NULL,'','',NULL,1.79878230253551983836e+09,0,NULL,'','{"rhythm": {"times": [1798713180, 1797589980, 1796242140], "window": 3, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'');
INSERT INTO "tasks" VALUES(5452845596718112950,'http://pings.example/changes.xml','pings.example#1','pings','operator',1,'pings.example:80',1,'',1.79878261273214507106e+09,NULL,NULL,'','',5653521156145452931,1.79878230103083753587e+09,0,NULL,'','{"newest": 1798782240}',X'5CA04EB1125C627D59F1E9337B04277A5326B668D67B44AC1E2BED53CE5E05596487C741B041C6602CC90400DF95AC81F6D7396E777CD467351BED5A81E26A360D19812D1C47917287D734EB70350C2582A4EDB4CE7274E6F0D1F4C838CA7CA3');
INSERT INTO "tasks" VALUES(5775141327161791787,'http://dacha.example/','dacha.example#2','page','ping',1,'pings.example:80',1,'http://pings.example/changes.xml',NULL,NULL,4555137327698137824,'','',NULL,1.7987823024005756378e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(5906146619783819793,'http://hive.example/feed.xml','hive.example#1','feed','post',0,'pings.example:80',1,'http://hive.example/',1.7988713395333633423e+09,NULL,NULL,'','',-8052353467341595350,1.79878230343710017206e+09,0,NULL,'','{"rhythm": {"times": [1798747740, 1797624540], "window": 2, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'F1A27713AB17CED9F9A7DA0F4C56F702');
INSERT INTO "tasks" VALUES(6898782840744829107,'http://carnet.example/feed.xml','carnet.example#3','feed','ping',1,'pings.example:80',1,'http://carnet.example/',NULL,NULL,NULL,'','',NULL,1.79878230235289669029e+09,0,NULL,'','{"rhythm": {"times": [1798540380, 1797417180], "window": 2, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'');
INSERT INTO "tasks" VALUES(7807192487379795917,'http://hive.example/','hive.example#1','page','post',0,'pings.example:80',1,'http://slowgarden.example/feed.xml',NULL,NULL,5906146619783819793,'','',NULL,1.79878230343745493888e+09,0,NULL,'',NULL,X'');
INSERT INTO "tasks" VALUES(7992500022256399490,'http://cheap-pills-online-now.freeblogs.example/feed.xml','freeblogs.example#1','feed','ping',1,'pings.example:80',1,'http://cheap-pills-online-now.freeblogs.example/',NULL,NULL,NULL,'','',NULL,1.79878230258204483988e+09,0,NULL,'','{"rhythm": {"times": [1798402140, 1798401900, 1798401660, 1798401420, 1798401180, 1798400940, 1798400700, 1798400460, 1798400220, 1798399980, 1798399740, 1798399500, 1798399260, 1798399020, 1798398780], "window": 15, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'');
INSERT INTO "tasks" VALUES(8687149860100716895,'http://plot23.example/feed.xml','plot23.example#0','feed','ping',1,'pings.example:80',1,'http://plot23.example/',NULL,NULL,NULL,'','',NULL,1.7987823024965515137e+09,0,NULL,'','{"rhythm": {"times": [1798644060, 1797520860, 1796173020, 1794600540], "window": 4, "has_validators": false, "rest": 0, "skip_hours": [], "skip_days": []}, "hubs": [], "self": ""}',X'');
CREATE TABLE trails (
	parent BIGINT NOT NULL, 
	child BIGINT NOT NULL, 
	PRIMARY KEY (parent, child)
)
 WITHOUT ROWID

;
INSERT INTO "trails" VALUES(-8975444258331824903,8687149860100716895);
INSERT INTO "trails" VALUES(-8228303257278596006,7992500022256399490);
INSERT INTO "trails" VALUES(-6600967579778932323,7807192487379795917);
INSERT INTO "trails" VALUES(-6465354727506951244,2604695022701741320);
INSERT INTO "trails" VALUES(-6329009503669191647,-5793741168581685592);
INSERT INTO "trails" VALUES(-6199530272039088822,5432395954229081584);
INSERT INTO "trails" VALUES(-6084960496244825050,7807192487379795917);
INSERT INTO "trails" VALUES(-6061471973926412113,5267983608897670358);
INSERT INTO "trails" VALUES(-5793741168581685592,-6600967579778932323);
INSERT INTO "trails" VALUES(-5793741168581685592,-6084960496244825050);
INSERT INTO "trails" VALUES(-5030640316334394047,-6600967579778932323);
INSERT INTO "trails" VALUES(-2341577165651910015,6898782840744829107);
INSERT INTO "trails" VALUES(-2026718682221447475,-5482661280865033953);
INSERT INTO "trails" VALUES(-1939801066228708992,2191090322109837294);
INSERT INTO "trails" VALUES(-90747936152798761,-6600967579778932323);
INSERT INTO "trails" VALUES(3403105820843410524,-8030172559537538562);
INSERT INTO "trails" VALUES(5432395954229081584,-6600967579778932323);
INSERT INTO "trails" VALUES(5452845596718112950,-8975444258331824903);
INSERT INTO "trails" VALUES(5452845596718112950,-8228303257278596006);
INSERT INTO "trails" VALUES(5452845596718112950,-6465354727506951244);
INSERT INTO "trails" VALUES(5452845596718112950,-6329009503669191647);
INSERT INTO "trails" VALUES(5452845596718112950,-6199530272039088822);
INSERT INTO "trails" VALUES(5452845596718112950,-6061471973926412113);
INSERT INTO "trails" VALUES(5452845596718112950,-2341577165651910015);
INSERT INTO "trails" VALUES(5452845596718112950,-2026718682221447475);
INSERT INTO "trails" VALUES(5452845596718112950,-1939801066228708992);
INSERT INTO "trails" VALUES(5452845596718112950,-90747936152798761);
INSERT INTO "trails" VALUES(5452845596718112950,3403105820843410524);
INSERT INTO "trails" VALUES(5452845596718112950,5775141327161791787);
INSERT INTO "trails" VALUES(5775141327161791787,4555137327698137824);
INSERT INTO "trails" VALUES(7807192487379795917,5906146619783819793);
INSERT INTO "trails" VALUES(8687149860100716895,-6084960496244825050);
INSERT INTO "trails" VALUES(8687149860100716895,-5030640316334394047);
CREATE INDEX tasks_due ON tasks (lane, due) WHERE due IS NOT NULL;
CREATE INDEX tasks_waiting ON tasks (rank) WHERE rank IS NOT NULL;
CREATE INDEX tasks_failing ON tasks (failing_since) WHERE failing_since IS NOT NULL;
CREATE INDEX lanes_due ON lanes (due);
CREATE INDEX robots_expires ON robots (expires);
CREATE INDEX feeds_host ON feeds (host, folder);
CREATE INDEX feeds_site ON feeds (site_hash);
CREATE INDEX feeds_needing_judging ON feeds (needs_judging);
CREATE INDEX feeds_standing ON feeds (verdict, ruling, muted, private, inlinks, state);
CREATE INDEX feeds_hidden ON feeds (id) WHERE ruling = 'block' OR muted OR private;
CREATE INDEX posts_rejected ON posts (seen) WHERE state = 1;
CREATE INDEX posts_url ON posts (url_hash);
CREATE INDEX posts_identity ON posts (feed_id, link_hash, guid_hash, text_hash, title_hash, date_hash, state);
CREATE INDEX rules_target ON rules (target);
CREATE INDEX deliveries_due ON deliveries (search_id, due, post_id);
CREATE INDEX pings_at ON pings (at);
CREATE INDEX subscriptions_due ON subscriptions (due);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('sources',1);
INSERT INTO "sqlite_sequence" VALUES('feeds',13);
INSERT INTO "sqlite_sequence" VALUES('posts',60);
INSERT INTO "sqlite_sequence" VALUES('changes',49);
INSERT INTO "sqlite_sequence" VALUES('arrivals',3);
COMMIT;
