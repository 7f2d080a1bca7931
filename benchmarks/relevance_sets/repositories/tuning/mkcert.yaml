# Model-labelled, and used in tuning. For a base ingested from README.md and the last 100
# commits of FiloSottile/mkcert at 1c1dc4ed.
tasks:
  "Get this onto my MacBook": ['/brew\s+install\s+mkcert|port\s+install\s+mkcert/']
  "I have a Windows laptop, how do I get the tool?": ['/choco\s+install\s+mkcert|scoop\s+install\s+mkcert|On\s+Windows,\s+use\s+.?Chocolatey|requires\s+Go\s+1\.10\+/']
  "What package do I need on Ubuntu before setting it up?": ['/libnss3-tools|first\s+install\s+.?certutil/']
  "Make one certificate that covers localhost and a few other hostnames": ['/mkcert\s+example\.com\s+.{0,20}example\.test\s+localhost|cert\.pem\s+example\.com/']
  "Is it OK to send the root's private key to a teammate?": ['/complete\s+power\s+to\s+intercept|Do\s+not\s+share\s+it|export\s+or\s+share\s+.?rootCA|share\s+the\s+rootCA-key/']
  "Will it set up nginx for HTTPS for me too?": ['/not\s+automatically\s+configure\s+servers|doens''t\s+configure\s+servers/']
  "My Node script rejects the certificate although the browser accepts it": ['/NODE_EXTRA_CA_CERTS|Node\s+does\s+not\s+use\s+the\s+system\s+root/']
  "Make my iPhone trust the dev site": ['/use\s+AirDrop|Profile\s+Downloaded|enable\s+full\s+trust|trusted\s+on\s+mobile\s+devices,\s+you/']
  "Our Android app refuses to connect to my local HTTPS server": ['/enable\s+user\s+roots|trusted\s+on\s+mobile\s+devices,\s+you/']
  "Where on disk is the root certificate kept?": ['/mkcert\s+-CAROOT(?!\))|stored\s+in\s+an\s+application\s+data\s+folder/']
  "Keep a different authority for each customer project": ['/manage\s+separate\s+CAs/']
  "Have my second computer trust the same certificates": ['/export\s+the\s+CA\s+certificate\s+and\s+use|copy\s+it\s+to\s+a\s+different\s+machine|CAROOT.?\s+to\s+its\s+directory/']
  "Choose the names of the files that get written": ['/Customize\s+the\s+output\s+paths|-key-file\s+key\.pem|Add\s+-cert-file,\s+-key-file/']
  "I need a pfx bundle for IIS": ['/Generate\s+a\s+"\.p12"|-pkcs12/']
  "Issue a cert so that a caller can identify itself in mutual TLS": ['/certificate\s+for\s+client\s+authentication|client\s+certificates\s+with\s+-client|With\s+-client,\s+you\s+get/']
  "Use elliptic curve keys instead of RSA": ['/with\s+an\s+ECDSA\s+key|-ecdsa/']
  "I already have a signing request from an appliance and need it signed": ['/based\s+on\s+the\s+supplied\s+CSR|signing\s+requests\s+with\s+-csr/']
  "My flags are ignored when I put them at the end of the command": ['/options\s+before\s+the\s+domain\s+names|placed\s+after\s+domain\s+names/']
  "Add the root to Firefox only and leave the OS and Java alone": ['/TRUST_STORES|Options\s+are:\s+"system"/']
  "Can I get a certificate for signing email?": ['/generates\s+an\s+S/MIME\s+certificate|email\s+SANs\s+for\s+S/MIME|mkcert\s+filippo@|email\s+SAN,\s+you\s+also\s+get/']
  "Can we use it for the live site our customers visit?": ['/development\s+purposes,\s+not\s+production/']
  "What password opens the p12 file?": ['/changeit/']
  "Put the private key and the certificate together in one PEM file": ['/key\s+and\s+certificate\s+in\s+a\s+single\s+file|append.?\s+if\s+the\s+files|overwrite\s+the\s+-key-file\s+if\s+it''s\s+identical/']
  "Does it work with the snap version of Firefox?": ['/Firefox\s+in\s+a\s+Snap/']
  "Is there a native download for Apple Silicon?": ['/binaries\s+for\s+darwin/arm64|macOS\s+on\s+ARM\s+arch/']
near:
  - Add an index to speed up a slow PostgreSQL join
  - Centre a div vertically with flexbox
  - Rebalance partitions across Kafka brokers
  - Fix a borrow checker error in a Rust iterator
  - Merge two pandas data frames on a date column
far:
  - Bake a sourdough loaf with a crisp crust
  - Replace the washer in a dripping tap
  - Train a puppy to walk on a lead
  - Prune an apple tree in winter
  - Get a copy of my birth certificate
