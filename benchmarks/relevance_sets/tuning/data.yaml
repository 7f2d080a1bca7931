# Model-labelled. A data and machine learning team's rules, with a reason under each.
pages:
  leakage: [Split by customer before any preprocessing, Fitting the scaler on all rows leaked the test set and inflated accuracy by nine points.]
  seeds: [Every experiment fixes its random seed, Results that cannot be reproduced are not reported.]
  notebooks: [Notebooks are not run in production, Move the logic into a tested package first.]
  pickle: [Never load pickle files from outside the team, Unpickling runs arbitrary code. Use safetensors.]
  parquet: [Intermediate tables are written as Parquet, CSV lost the types and the leading zeros of postcodes.]
  partition: [Warehouse queries must filter on the partition date, One full scan of the events table cost 900 dollars.]
  idempotent: [Airflow tasks overwrite their partition and never append, A rerun once doubled a day's revenue.]
  gpu: [Training jobs use spot instances and checkpoint every ten minutes, On-demand GPUs need a manager's approval.]
  protected: [Gender and ethnicity are not model features, They may be used only for fairness audits.]
  shadow: [A new model runs in shadow for two weeks before it takes traffic, Compare its predictions with the incumbent's.]
  drift: [Alert when a feature's distribution drifts, We use the population stability index with a limit of 0.2.]
  imbalance: [Report precision and recall for the fraud model and not accuracy, Only one transaction in 800 is fraudulent.]
  peeking: [A/B tests run to their planned sample size, Stopping at the first significant result gave us three false wins.]
  retention: [Raw clickstream is deleted after 90 days, Only aggregates are kept longer.]
  nulls: [Missing sensor readings stay null, Filling them with zero dragged the averages down.]
  registry: [Models are deployed only from the MLflow registry, No weights are copied from a laptop.]
  replica: [Analysts query the read replica, A report once locked the primary for an hour.]
  fiscal: [The fiscal year starts on 1 February, Quarters in dashboards follow it.]
  llm: [Customer text is not sent to external language model APIs, Use the self-hosted endpoint.]
  labels: [Each example is labelled by two people, A third settles disagreements.]
tasks:
  Normalize the dataset and then hold out 20% for evaluation: [leakage]
  My training gives different numbers on each run: [seeds]
  Schedule my Jupyter file to run nightly: [notebooks]
  Try the .pkl checkpoint that someone posted on a forum: [pickle]
  Dump the cleaned dataframe to disk for the next step: [parquet]
  Count all page views ever in BigQuery: [partition]
  Backfill last week's DAG runs: [idempotent]
  Rent eight A100s for fine-tuning: [gpu]
  Add the applicant's sex as an input to the credit scorer: [protected]
  Switch all users to the retrained ranker tomorrow: [shadow]
  Notice when live inputs stop looking like the training data: [drift]
  The chargeback classifier is 99.8% correct, write it up: [imbalance]
  The variant is winning after two days, so end the experiment: [peeking]
  Analyse individual browsing events from two years ago: [retention]
  Impute the gaps in the thermometer series: [nulls]
  Upload my local checkpoint to the serving box with scp: [registry]
  Point Tableau at the production Postgres: [replica]
  Chart revenue for Q1: [fiscal]
  Summarize support tickets with ChatGPT: [llm]
  Annotate 5,000 reviews for sentiment: [labels]
near:
  - Change the colour palette of the plots
  - Upgrade pandas to version 3
  - Write docstrings for the geocoding helpers
  - Add a login page to the internal wiki
  - Convert addresses to latitude and longitude
  - Fix the typo in the onboarding guide
  - Rename the git default branch
  - Add type hints to the date utilities
far:
  - Order pizza for Friday's meetup
  - Fix the dripping tap in the kitchen
  - Train for a half marathon
  - Who painted the Night Watch?
  - Renew my passport
  - Build a model railway
