# What release 06b99bc did. Written by record.py: never edit it.
requests:
  estimate scores: {status: 200, signs: [application/json], filled: accuracy basis best best_f1 calibration categories counts curve high items lewis low macro matrix members micro_f1 most_recall overall precision_levels prevalence recall_levels stage threshold value weighted}
  estimate test set: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate with everything: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibrated calibration categories difference drift ece flagged_ratio hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate undeclared: {status: 200, signs: [application/json], filled: accuracy basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis log_loss low macro overall p_value share_of_positives slope stage threshold value weighted}
  estimate selected: {status: 200, signs: [application/json], filled: accuracy basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis log_loss low macro overall p_value share_of_positives slope stage threshold value weighted}
  estimate stratified: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value share_of_positives slope stage stratified threshold value weighted}
  estimate weighted: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value share_of_positives slope stage threshold value weighted}
  estimate not random: {status: 200, signs: [application/json], filled: accuracy basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis log_loss low macro overall p_value share_of_positives slope stage threshold value weighted}
  estimate spelt labels: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate counts: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high items lewis lewis_error log_loss low macro overall p_value sample share_of_positives stage stratified threshold value weighted}
  estimate decisions: {status: 200, signs: [application/json], filled: categories items stage}
  estimate logits: {status: 200, signs: [application/json], filled: accuracy basis best calibration categories high items lewis low macro overall stage threshold value weighted}
  estimate missed positives: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate contradicted: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibrated calibration categories drift ece flagged_ratio hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate drifted: {status: 200, signs: [application/json], filled: accuracy basis best calibrated calibration categories drift flagged_ratio high items lewis low macro overall stage threshold value weighted}
  estimate out of range: {status: 200, signs: [application/json], filled: accuracy basis best calibrated calibration categories drift flagged_ratio high items lewis low macro overall stage threshold value weighted}
  estimate calibrator: {status: 200, signs: [application/json], filled: accuracy basis best calibrated calibration categories drift flagged_ratio high items lewis low macro overall stage threshold value weighted}
  estimate planned: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value share_of_positives slope stage stratified threshold value weighted}
  estimate training: {status: 200, signs: [application/json], filled: accuracy basis best categories high items leave_one_out low macro overall stage threshold value weighted}
  estimate mixed: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate multiclass: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified value weighted}
  estimate unnormalized: {status: 200, signs: [application/json], filled: accuracy basis best calibration categories high items lewis low macro overall stage value weighted}
  estimate multilabel: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  gate pass: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best best_f1 brier brier_parts calibration categories certified checks counts curve ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro matrix members metric micro_f1 model most_recall overall p_value precision_levels prevalence probability_basis probability_met recall_levels sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate fail: {status: 200, signs: [application/json, fail], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate undecided: {status: 200, signs: [application/json, undecided], filled: accuracy assisted basis best brier brier_parts calibration categories chance_of_pass checks ece estimate expected_loss hidden_p_value hidden_share high intercept items items_needed labels_needed_basis lewis lewis_error log_loss low macro metric needs next_step overall p_value probability_basis probability_met sample share_of_positives slope stage stopping stratified threshold value verdict weighted}
  gate trusting: {status: 200, signs: [application/json, pass], filled: accuracy basis best calibration categories checks estimate expected_loss high items labels_needed lewis low macro metric overall probability_basis probability_met stage threshold value verdict weighted}
  gate reference: {status: 200, signs: [application/json, pass], filled: accuracy basis best calibrated calibration categories checks drift estimate expected_loss flagged_ratio high items labels_needed lewis low macro metric overall probability_basis probability_met stage threshold value verdict weighted}
  gate baseline: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks difference ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate macro: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate enough: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate queue: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met share_of_positives slope stage stratified threshold value verdict weighted}
  gate reused: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met share_of_positives slope stage stratified threshold value verdict weighted}
  plan queue: {status: 200, signs: [application/json], filled: accuracy basis budget categories chance_of_verdict chance_of_verdict_range curve high ids items labels_needed labels_needed_median labels_needed_range limit low metric plan scores seed stopping threshold value}
  plan extended: {status: 200, signs: [application/json], filled: accuracy basis budget categories curve high ids items low metric plan scores seed stopping threshold value}
  plan too small: {status: 200, signs: [application/json], filled: accuracy basis budget categories chance_of_verdict chance_of_verdict_range curve high ids items labels_needed labels_needed_median labels_needed_range limit low metric plan scores seed stopping threshold value}
  plan out of reach: {status: 200, signs: [application/json], filled: accuracy basis budget categories chance_of_verdict chance_of_verdict_range curve high ids items labels_needed_median labels_needed_range limit low metric plan scores seed stopping threshold value}
  plan hopeless: {status: 200, signs: [application/json], filled: accuracy basis budget categories chance_of_verdict chance_of_verdict_range curve high ids items labels_needed labels_needed_median labels_needed_range limit low metric plan scores seed stopping threshold value}
  plan too few items: {status: 200, signs: [application/json], filled: accuracy basis budget categories chance_of_verdict chance_of_verdict_range curve high ids items labels_needed_range limit low metric plan scores seed stopping threshold value}
  plan many strata: {status: 200, signs: [application/json], filled: accuracy basis budget categories curve high ids items low metric plan scores seed stopping threshold value}
  plan margins: {status: 200, signs: [application/json], filled: accuracy budget categories curve high ids items low metric plan scores seed stopping threshold value}
  calibrate labels: {status: 200, signs: [application/json], filled: basis before brier brier_parts calibrator categories curve ece flagged hidden_p_value hidden_share high intercept items log_loss low negatives p_value positive_share positives prevalence probabilities share_of_positives slope threshold unflagged}
  calibrate reference: {status: 200, signs: [application/json], filled: basis before brier brier_parts calibrator categories curve ece flagged hidden_p_value hidden_share high intercept items log_loss low negatives p_value positive_share positives prevalence share_of_positives slope threshold unflagged}
  calibrate one class: {status: 200, signs: [application/json], filled: basis before brier brier_parts calibrator categories curve ece flagged hidden_p_value high items log_loss low negatives p_value positive_share positives prevalence threshold unflagged}
  calibrate committee: {status: 200, signs: [application/json], filled: basis calibrator categories members prevalence threshold}
  matrix test set: {status: 200, signs: [application/json], filled: basis best_f1 categories certified counts curve members micro_f1 most_recall precision_levels prevalence recall_levels threshold}
  matrix scores: {status: 200, signs: [application/json], filled: basis best_f1 categories counts curve members micro_f1 most_recall precision_levels prevalence recall_levels threshold}
  matrix no positives: {status: 200, signs: [application/json], filled: basis best_f1 categories certified counts curve members micro_f1 most_recall precision_levels prevalence recall_levels threshold}
  matrix systems: {status: 200, signs: [application/json], filled: basis best_f1 categories certified counts curve differences members micro_f1 most_recall precision_levels prevalence recall_levels systems threshold}
  backtest methods: {status: 200, signs: [application/json], filled: bad_deploy bias categories coverage expected_loss loss_curve mean_absolute_error mean_sd mean_truth missed_deploy observed_loss p_value sd sign_tests}
  backtest undefined: {status: 200, signs: [application/json], filled: bad_deploy bias categories coverage expected_loss mean_absolute_error mean_truth missed_deploy observed_loss p_value sign_tests}
  estimate refused: {status: 422, signs: [application/problem+json], filled: ''}
  estimate too large: {status: 413, signs: [application/problem+json], filled: ''}
  estimate only decisions: {status: 200, signs: [application/json], filled: categories items stage}
  estimate named classes: {status: 200, signs: [application/json], filled: accuracy assisted basis best categories high items low macro mcc overall sample stage stratified value weighted}
  estimate other names: {status: 200, signs: [application/json], filled: accuracy assisted basis best categories high items low macro overall sample stage stratified value weighted}
  estimate confidences: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified value weighted}
  estimate like confidences: {status: 200, signs: [application/json], filled: accuracy basis best calibration categories high items lewis low macro overall stage value weighted}
  estimate all flagged: {status: 200, signs: [application/json], filled: accuracy basis best calibration categories high items lewis low macro overall stage threshold value weighted}
  estimate ignoring: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate baseline by default: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories difference ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate one large cluster: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories clusters ece effective_items hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value share_of_positives slope stage stratified threshold value weighted}
  estimate weights of a batch: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece effective_items hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value share_of_positives slope stage threshold value weighted}
  estimate one of three: {status: 200, signs: [application/json], filled: accuracy assisted basis best categories high items low macro overall prevalence stage value weighted}
  estimate judged: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories claims ece hidden_p_value hidden_share high intercept items judge labels_saved lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate judged labels: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories claims ece hidden_p_value hidden_share high intercept items judge lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate ranking: {status: 200, signs: [application/json], filled: 'accuracy assisted average_precision basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value recall_at_fpr:0.2 roc_auc sample share_of_positives slope stage stratified threshold value weighted'}
  estimate record: {status: 200, signs: [application/json], filled: accuracy assisted audit basis batch_id best brier brier_parts calibration categories claimed ece flagged hidden_p_value hidden_share high intercept items lewis lewis_error log_loss low macro overall p_value record sample share_of_positives slope stage stratified threshold time value weighted}
  estimate unfinished audit: {status: 200, signs: [application/json], filled: accuracy assisted basis batch_id best brier brier_parts calibration categories claimed ece flagged hidden_p_value hidden_share high items lewis lewis_error log_loss low macro overall p_value record share_of_positives stage stratified threshold time value weighted}
  estimate with an account: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items lewis lewis_error log_loss low macro overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate too many series: {status: 200, signs: [application/json], filled: accuracy basis best calibration categories high items lewis low macro model overall stage threshold value weighted}
  gate maximums: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro max metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate slices: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best between brier brier_parts by calibration categories checks ece estimate expected_loss fnr hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro max metric overall p_value probability_basis probability_met sample share_of_positives slices slope stage stratified threshold value verdict weighted}
  gate strata: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate clusters: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks cluster_correlation clusters ece effective_items estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met share_of_positives slope stage stratified threshold value verdict weighted}
  gate weights: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece effective_items estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met share_of_positives slope stage threshold value verdict weighted}
  gate by class: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value prevalence probability_basis probability_met share_of_positives slope stage threshold value verdict weighted}
  gate confusion counts: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best categories checks estimate expected_loss high items labels_needed low macro metric overall probability_basis probability_met sample stage stratified value verdict weighted}
  gate decisions: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best categories checks estimate expected_loss high items labels_needed low macro metric overall probability_basis probability_met sample stage stratified value verdict weighted}
  gate weighted average: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  plan small slices: {status: 200, signs: [application/json], filled: accuracy basis budget by categories chance_of_verdict chance_of_verdict_range curve high ids items labels labels_needed labels_needed_range limit low metric plan scores seed slices stopping threshold value}
  plan judged: {status: 200, signs: [application/json], filled: accuracy basis budget categories clusters curve high ids items judge low metric plan scores seed stopping threshold value}
  matrix costs: {status: 200, signs: [application/json], filled: basis best_f1 categories certified certified_at_fpr certified_cost counts curve least_cost max_fpr members micro_f1 most_recall most_recall_at_fpr precision_levels prevalence recall_levels threshold}
  trend sound: {status: 200, signs: [application/json], filled: accuracy at_most basis best categories claimed high items last_audit low model pooled require stage value}
  trend alarm: {status: 200, signs: [application/json], filled: accuracy at basis best categories claimed high items last_audit low metric pooled require stage value}
  trend unaudited: {status: 200, signs: [application/json], filled: accuracy basis best categories claimed high items low pooled require stage value}
  estimate csv: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate parquet: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate form: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  gate csv: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high input intercept items label labels_needed lewis lewis_error log_loss low macro metric model overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate parquet: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high input intercept items label labels_needed lewis lewis_error log_loss low macro metric model overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate form: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high input intercept items label labels_needed lewis lewis_error log_loss low macro metric model overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  plan csv: {status: 200, signs: [application/json], filled: accuracy basis budget categories curve high ids input items label low metric model plan scores seed stopping threshold value}
  plan parquet: {status: 200, signs: [application/json], filled: accuracy basis budget categories curve high ids input items label low metric model plan scores seed stopping threshold value}
  plan form: {status: 200, signs: [application/json], filled: accuracy basis budget categories curve high ids input items label low metric model plan scores seed stopping threshold value}
  calibrate csv: {status: 200, signs: [application/json], filled: basis before brier brier_parts calibrator categories curve ece flagged hidden_p_value hidden_share high input intercept items label log_loss low model negatives p_value positive_share positives prevalence share_of_positives slope threshold unflagged}
  calibrate parquet: {status: 200, signs: [application/json], filled: basis before brier brier_parts calibrator categories curve ece flagged hidden_p_value hidden_share high input intercept items label log_loss low model negatives p_value positive_share positives prevalence share_of_positives slope threshold unflagged}
  calibrate form: {status: 200, signs: [application/json], filled: basis before brier brier_parts calibrator categories curve ece flagged hidden_p_value hidden_share high input intercept items label log_loss low model negatives p_value positive_share positives prevalence share_of_positives slope threshold unflagged}
  matrix csv: {status: 200, signs: [application/json], filled: basis best_f1 categories certified counts curve input label members micro_f1 model most_recall precision_levels prevalence recall_levels threshold}
  matrix parquet: {status: 200, signs: [application/json], filled: basis best_f1 categories certified counts curve input label members micro_f1 model most_recall precision_levels prevalence recall_levels threshold}
  matrix form: {status: 200, signs: [application/json], filled: basis best_f1 categories certified counts curve input label members micro_f1 model most_recall precision_levels prevalence recall_levels threshold}
  backtest csv: {status: 200, signs: [application/json], filled: bad_deploy bias categories category coverage estimate expected_loss high input low mean_absolute_error mean_sd mean_truth missed_deploy observed_loss p_value sd sign_tests truth}
  backtest parquet: {status: 200, signs: [application/json], filled: bad_deploy bias categories category coverage estimate expected_loss high input low mean_absolute_error mean_sd mean_truth missed_deploy observed_loss p_value sd sign_tests truth}
  backtest form: {status: 200, signs: [application/json], filled: bad_deploy bias categories category coverage estimate expected_loss high input low mean_absolute_error mean_sd mean_truth missed_deploy observed_loss p_value sd sign_tests truth}
  tsv: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  gzip: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  byte-order mark: {status: 200, signs: [application/json], filled: accuracy basis best calibration categories high items lewis low macro overall stage threshold value weighted}
  long form: {status: 200, signs: [application/json], filled: accuracy assisted baseline_score basis best brier brier_parts calibration categories category count decision difference ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified stratum threshold value weighted}
  wide form: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified value weighted}
  renamed: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  second tables: {status: 200, signs: [application/json, pass], filled: accuracy assisted basis best brier brier_parts calibrated calibration categories checks difference drift ece estimate expected_loss flagged_ratio hidden_p_value hidden_share high input intercept items joined_by label labels_needed lewis lewis_error log_loss low macro metric model overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  unused columns: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  unused clusters: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  joined in order: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items joined_by label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  label studio: {status: 200, signs: [application/json], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items joined_by label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  raters unanimous: {status: 200, signs: [application/json], filled: accuracy alpha assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items joined_by label lewis lewis_error log_loss low macro model overall p_value rater sample share_of_positives slope stage stratified threshold value weighted}
  raters majority: {status: 200, signs: [application/json], filled: accuracy alpha assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items joined_by label lewis lewis_error log_loss low macro model overall p_value rater sample share_of_positives slope stage stratified threshold value weighted}
  json lines: {status: 200, signs: [application/json], filled: accuracy basis best calibration categories high input items lewis low macro model overall stage threshold value weighted}
  stored records: {status: 200, signs: [application/json], filled: accuracy basis best categories claimed drift flagged_ratio high items last_audit low pooled stage value}
  page: {status: 200, signs: [text/html], filled: ''}
  unreadable: {status: 400, signs: [application/problem+json], filled: ''}
  no token: {status: 401, signs: [application/problem+json], filled: ''}
  no such route: {status: 404, signs: [application/problem+json], filled: ''}
  wrong method: {status: 405, signs: [application/problem+json], filled: ''}
  wrong media type: {status: 415, signs: [application/problem+json], filled: ''}
  /healthz: {status: 200, signs: [application/json], filled: ''}
  /readyz: {status: 200, signs: [application/json], filled: ''}
  /metrics: {status: 200, signs: [text/plain], filled: ''}
  /openapi.yaml: {status: 200, signs: [application/yaml], filled: ''}
  /docs: {status: 200, signs: [text/html], filled: ''}
commands:
  version: {status: 0, signs: [], filled: ''}
  estimate: {status: 0, signs: [], filled: accuracy assisted basis best best_f1 brier brier_parts calibration categories certified counts curve ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro matrix members micro_f1 model most_recall overall p_value precision_levels prevalence recall_levels sample share_of_positives slope stage stratified threshold value weighted}
  estimate reference: {status: 0, signs: [], filled: accuracy basis best calibrated calibration categories drift flagged_ratio high input items label lewis low macro model overall stage threshold value weighted}
  estimate renamed: {status: 0, signs: [], filled: accuracy assisted basis best brier brier_parts calibration categories ece hidden_p_value hidden_share high input intercept items label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate classes: {status: 0, signs: [], filled: ''}
  estimate gzip: {status: 0, signs: [], filled: ''}
  estimate json: {status: 0, signs: [], filled: ''}
  estimate json lines: {status: 0, signs: [], filled: ''}
  estimate standard input: {status: 0, signs: [], filled: ''}
  gate pass: {status: 0, signs: [a.html, a.md, a.out, a.txt, a.xml], filled: ''}
  gate fail: {status: 1, signs: [], filled: ''}
  gate undecided: {status: 3, signs: [], filled: ''}
  gate request: {status: 0, signs: [], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate policy: {status: 0, signs: [], filled: accuracy assisted basis best brier brier_parts calibration categories checks difference ece estimate expected_loss hidden_p_value hidden_share high input intercept items joined_by label labels_needed lewis lewis_error log_loss low macro metric model overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  gate service: {status: 0, signs: [], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high intercept items labels_needed lewis lewis_error log_loss low macro metric overall p_value probability_basis probability_met sample share_of_positives slope stage stratified threshold value verdict weighted}
  plan and gate: {status: 0, signs: [labels.csv, plan.json, 'column:id', 'column:label', 'column:order', 'column:text'], filled: ''}
  plan spreadsheet: {status: 0, signs: [kept.json, list.xlsx], filled: ''}
  plan dry run: {status: 0, signs: [], filled: accuracy basis budget categories curve high ids input items low metric model plan scores seed stopping threshold value}
  calibrate and estimate: {status: 0, signs: [fit.json], filled: accuracy basis best calibrated calibration categories drift flagged_ratio high input items lewis low macro model overall stage threshold value weighted}
  calibrate training: {status: 0, signs: [], filled: basis calibrator categories held_out input label member members model prevalence threshold}
  matrix: {status: 0, signs: [], filled: basis best_f1 categories certified counts curve differences input joined_by label members micro_f1 model most_recall precision_levels prevalence recall_levels systems threshold}
  backtest: {status: 0, signs: [], filled: bad_deploy bias categories category coverage estimate expected_loss high input loss_curve low mean_absolute_error mean_sd mean_truth missed_deploy observed_loss p_value sd sign_tests truth}
  gate slices: {status: 0, signs: [], filled: ''}
  gate clusters: {status: 0, signs: [], filled: accuracy assisted basis best brier brier_parts calibration categories checks cluster cluster_correlation clusters ece effective_items estimate expected_loss hidden_p_value hidden_share high input intercept items label labels_needed lewis lewis_error log_loss low macro metric model overall p_value probability_basis probability_met share_of_positives slope stage threshold value verdict weight weighted}
  gate by class: {status: 0, signs: [], filled: accuracy assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high input intercept items label labels_needed lewis lewis_error log_loss low macro metric model overall p_value prevalence probability_basis probability_met share_of_positives slope stage threshold value verdict weighted}
  gate ignoring: {status: 0, signs: [], filled: ''}
  gate confidences: {status: 0, signs: [], filled: ''}
  gate raters: {status: 0, signs: [], filled: accuracy alpha assisted basis best brier brier_parts calibration categories checks ece estimate expected_loss hidden_p_value hidden_share high input intercept items joined_by label labels_needed lewis lewis_error log_loss low macro metric model overall p_value probability_basis probability_met rater sample share_of_positives slope stage stratified threshold value verdict weighted}
  estimate judge: {status: 0, signs: [], filled: accuracy assisted basis best brier brier_parts calibration categories claims ece hidden_p_value hidden_share high input intercept items judge label lewis lewis_error log_loss low macro model overall p_value sample share_of_positives slope stage stratified threshold value weighted}
  estimate balanced reference: {status: 0, signs: [], filled: accuracy basis best calibrated calibration categories drift flagged_ratio high input items label lewis low macro model overall stage threshold value weighted}
  plan tasks: {status: 0, signs: [plan.json, tasks.json], filled: ''}
  matrix rates: {status: 0, signs: [], filled: basis best_f1 categories certified certified_at_fpr counts curve input label max_fpr members micro_f1 model most_recall most_recall_at_fpr precision_levels prevalence recall_levels threshold}
  record and trend: {status: 0, signs: [records.jsonl, trend.html], filled: accuracy basis best categories claimed high items last_audit low pooled require stage value}
  bad input: {status: 2, signs: [], filled: ''}
  bad usage: {status: 2, signs: [], filled: ''}
  service refuses: {status: 4, signs: [], filled: ''}
notices: [all_flagged, audit_incomplete, audits_missing, baseline_needs_labels, baseline_threshold_assumed, between_checkpoints, budget_too_small, calibration_outdated, calibrator_biased, calibrator_separated, class_mix_assumed, classes_unmatched, column_unused, counts_labelled, decisions_unused, errors_cluster, few_units, forecast_guessed, forecast_unverified, items_ignored, joined_by_task_number, joined_in_order, judge_grades, judge_unused, labels_ignored, labels_not_pooled, labels_outside_plan, labels_reused, labels_selected, labels_skipped, likely_to_fail, macro_incomplete, matrix_estimated, missed_positives, mixed_bases, needs_calibration, needs_labels, no_positives, not_certified, not_multiclass, nothing_flagged, one_against_rest, one_class, one_look, option_unused, out_of_reach, prevalence_adjusted, prevalence_unexplained, raters_differ, raters_voted, reference_contradicted, sample_not_random, sampling_assumed, sampling_undeclared, score_of_assumed, scores_clipped, scores_drifted, scores_miscalibrated, scores_out_of_range, scores_spread, scores_unverified, series_dropped, single_trial, slices_too_small, strata_not_gated, strata_unsampled, training_set_biased, undefined_runs, weights_exact]
flags: {estimate: --metrics --error-costs --scope --confidence --policy --no-policy --by --labels --raters --plan --sampling --prevalence --judge-threshold --reference --reference-sampling --reference-prevalence --calibrator --adjust-prevalence --baseline --baseline-threshold --plan-scores --training --threshold --scale --score-of --float32 --columns --classes --task --positive --ignore-label --encoding --record --time --batch-id --include-record --format --report --bins --include-matrix --model --stage --verbose --quiet --url --timeout --retries --scope=future --scope=batch --raters=unanimous --raters=majority --sampling=random --sampling=stratified --sampling=weighted --sampling=selected --sampling=by_class --reference-sampling=random --reference-sampling=by_class --scale=probability --scale=logit --scale=margin --score-of=positive --score-of=decision --task=multiclass --task=multilabel --format=text --format=json --format=markdown --format=junit --format=html, gate: --require --at-most --max-drop --metrics --error-costs --trust --over --min-categories --costs --scope --confidence --policy --no-policy --by --slice-require --slice-at-most --max-gap --min-slice-items --labels --raters --plan --sampling --prevalence --judge-threshold --reference --reference-sampling --reference-prevalence --calibrator --adjust-prevalence --baseline --baseline-threshold --plan-scores --training --threshold --scale --score-of --float32 --columns --classes --task --positive --ignore-label --encoding --record --time --batch-id --include-record --format --report --bins --include-matrix --model --stage --verbose --quiet --url --timeout --retries --trust=labels --trust=reference --trust=scores --over=each --over=micro --over=macro --over=weighted --scope=future --scope=batch --raters=unanimous --raters=majority --sampling=random --sampling=stratified --sampling=weighted --sampling=selected --sampling=by_class --reference-sampling=random --reference-sampling=by_class --scale=probability --scale=logit
    --scale=margin --score-of=positive --score-of=decision --task=multiclass --task=multilabel --format=text --format=json --format=markdown --format=junit --format=html, plan: --require --at-most --max-drop --metrics --error-costs --budget --target --stopping --items-per-label --seed --scope --confidence --policy --no-policy --by --slice-require --slice-at-most --max-gap --min-slice-items --labels --raters --plan --sampling --prevalence --judge-threshold --reference --reference-sampling --reference-prevalence --calibrator --adjust-prevalence --baseline --baseline-threshold --plan-scores --training --threshold --scale --score-of --float32 --columns --classes --task --positive --ignore-label --encoding --work-list --save --show --dry-run --format --report --bins --model --stage --verbose --quiet --url --timeout --retries --target=f1 --target=precision --target=recall --target=METRIC --stopping=fixed --stopping=anytime --scope=future --scope=batch --raters=unanimous --raters=majority --sampling=random --sampling=stratified --sampling=weighted --sampling=selected --sampling=by_class --reference-sampling=random --reference-sampling=by_class --scale=probability --scale=logit --scale=margin --score-of=positive --score-of=decision --task=multiclass --task=multilabel --format=text --format=json --format=markdown --format=junit --format=html, calibrate: --method --fit --scope --confidence --policy --no-policy --by --labels --raters --plan --sampling --prevalence --judge-threshold --reference --reference-sampling --reference-prevalence --calibrator --adjust-prevalence --baseline --baseline-threshold --plan-scores --training --threshold --scale --score-of --float32 --columns --classes --task --positive --ignore-label --encoding --save --format --report --bins --include-probabilities --model --stage --verbose --quiet --url --timeout --retries --method=auto --method=isotonic --method=platt --method=beta --method=simple --method=simple_mixed --method=committee --method=committee_mixed
    --fit=newton --fit=smoothed --scope=future --scope=batch --raters=unanimous --raters=majority --sampling=random --sampling=stratified --sampling=weighted --sampling=selected --sampling=by_class --reference-sampling=random --reference-sampling=by_class --scale=probability --scale=logit --scale=margin --score-of=positive --score-of=decision --task=multiclass --task=multilabel --format=text --format=json --format=markdown --format=junit --format=html, matrix: --error-costs --trust --precision-levels --recall-levels --min-precision --max-fpr --scope --confidence --policy --no-policy --by --labels --raters --plan --sampling --prevalence --judge-threshold --reference --reference-sampling --reference-prevalence --calibrator --adjust-prevalence --baseline --baseline-threshold --plan-scores --training --threshold --scale --score-of --float32 --columns --classes --task --positive --ignore-label --encoding --format --report --bins --model --stage --verbose --quiet --url --timeout --retries --trust=labels --trust=reference --trust=scores --scope=future --scope=batch --raters=unanimous --raters=majority --sampling=random --sampling=stratified --sampling=weighted --sampling=selected --sampling=by_class --reference-sampling=random --reference-sampling=by_class --scale=probability --scale=logit --scale=margin --score-of=positive --score-of=decision --task=multiclass --task=multilabel --format=text --format=json --format=markdown --format=junit --format=html, backtest: --min --min-levels --columns --encoding --format --report --verbose --quiet --url --timeout --retries --format=text --format=json --format=markdown --format=junit --format=html, trend: --require --at-most --metrics --error-costs --scope --confidence --policy --no-policy --encoding --period --window --false-alarm-every --format --report --model --stage --verbose --quiet --url --timeout --retries --scope=future --scope=batch --format=text --format=json --format=markdown --format=junit --format=html, serve: --host --port
    --workers --help}
settings: [FHAT_HOST, FHAT_PORT, FHAT_WORKERS, FHAT_METRICS_PORT, FHAT_MAX_REQUESTS_IN_FLIGHT, FHAT_QUEUE_TIMEOUT_SECONDS, FHAT_MAX_WORK_SECONDS, FHAT_MAX_SMALL_WORK_SECONDS, FHAT_CLIENT_TIMEOUT_SECONDS, FHAT_SHUTDOWN_TIMEOUT_SECONDS, FHAT_MAX_SERIES, FHAT_SERIES_TTL_SECONDS, FHAT_MAX_BODY_BYTES, FHAT_MAX_OPTION_BYTES, FHAT_MAX_ROWS, FHAT_MAX_CLASS_SCORES, FHAT_MAX_CATEGORIES, FHAT_MAX_STRATA, FHAT_MAX_CELLS, FHAT_MAX_COUNT, FHAT_MAX_NAME_LENGTH, FHAT_MAX_BUDGET, FHAT_MAX_SYSTEMS, FHAT_MAX_RECORD_BYTES, FHAT_MAX_PERIODS]
metrics:
  fhat_requests_total: {type: counter, labels: [route, status]}
  fhat_request_duration_seconds_bucket: {type: histogram, labels: [le, route]}
  fhat_request_duration_seconds_count: {type: histogram, labels: [route]}
  fhat_request_duration_seconds_sum: {type: histogram, labels: [route]}
  fhat_build_info: {type: gauge, labels: [version]}
  fhat_dropped_series_total: {type: counter, labels: []}
  fhat_export_errors_total: {type: counter, labels: []}
  fhat_scored_items_total: {type: counter, labels: [basis, category, model, stage]}
  fhat_labels_total: {type: counter, labels: [basis, category, model, stage]}
  fhat_drifted_items_total: {type: counter, labels: [basis, category, model, stage]}
  fhat_true_positives_total: {type: counter, labels: [basis, category, model, stage]}
  fhat_false_positives_total: {type: counter, labels: [basis, category, model, stage]}
  fhat_false_negatives_total: {type: counter, labels: [basis, category, model, stage]}
  fhat_counters_start_timestamp_seconds: {type: gauge, labels: [basis, category, model, stage]}
  fhat_precision_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_precision_low_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_precision_high_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_recall_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_recall_low_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_recall_high_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_f1_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_f1_low_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_f1_high_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_accuracy_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_accuracy_low_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_accuracy_high_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_items: {type: gauge, labels: [basis, category, model, stage]}
  fhat_labeled_items: {type: gauge, labels: [basis, category, model, stage]}
  fhat_calibration_error_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_drift_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_drifted: {type: gauge, labels: [basis, category, model, stage]}
  fhat_estimate_timestamp_seconds: {type: gauge, labels: [basis, category, model, stage]}
  fhat_verdict: {type: gauge, labels: [model, stage]}
  fhat_verdict_timestamp_seconds: {type: gauge, labels: [model, stage]}
  fhat_precision_required_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_recall_required_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_f1_required_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_accuracy_required_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_category_verdict: {type: gauge, labels: [basis, category, model, stage]}
  fhat_category_verdict_timestamp_seconds: {type: gauge, labels: [basis, category, model, stage]}
  fhat_alarm: {type: gauge, labels: [category, model, stage]}
  fhat_last_audit_time_seconds: {type: gauge, labels: [category, model, stage]}
  fhat_alarm_timestamp_seconds: {type: gauge, labels: [category, model, stage]}
  fhat_pooled_precision_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_precision_low_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_precision_high_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_recall_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_recall_low_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_recall_high_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_f1_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_f1_low_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_f1_high_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_accuracy_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_accuracy_low_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_accuracy_high_ratio: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_items: {type: gauge, labels: [basis, category, model, stage]}
  fhat_pooled_labeled_items: {type: gauge, labels: [basis, category, model, stage]}
  fhat_trend_timestamp_seconds: {type: gauge, labels: [basis, category, model, stage]}
  fhat_slice_verdict: {type: gauge, labels: [category, model, slice, slice_by, stage]}
  fhat_slice_verdict_timestamp_seconds: {type: gauge, labels: [category, model, slice, slice_by, stage]}
  fhat_metric_minimum: {type: gauge, labels: [category, metric, model, stage]}
  fhat_metric_maximum: {type: gauge, labels: [category, metric, model, stage]}
  fhat_metric_limit_timestamp_seconds: {type: gauge, labels: [category, metric, model, stage]}
  fhat_metric: {type: gauge, labels: [basis, category, metric, model, stage]}
  fhat_metric_low: {type: gauge, labels: [basis, category, metric, model, stage]}
  fhat_metric_high: {type: gauge, labels: [basis, category, metric, model, stage]}
  fhat_metric_timestamp_seconds: {type: gauge, labels: [basis, category, metric, model, stage]}
  fhat_slice_metric: {type: gauge, labels: [basis, category, metric, model, slice, slice_by, stage]}
  fhat_slice_metric_low: {type: gauge, labels: [basis, category, metric, model, slice, slice_by, stage]}
  fhat_slice_metric_high: {type: gauge, labels: [basis, category, metric, model, slice, slice_by, stage]}
  fhat_slice_metric_timestamp_seconds: {type: gauge, labels: [basis, category, metric, model, slice, slice_by, stage]}
python:
  BacktestAnswer: {}
  CalibrateAnswer: {}
  Client: {positional: [url], keywords: [url, token, timeout, retries], required: [url], defaults: {token: null, timeout: 300, retries: 3}}
  EstimateAnswer: {}
  GateAnswer: {}
  InputError: {bases: [ValueError, Exception, BaseException, object]}
  MatrixAnswer: {}
  PlanAnswer: {}
  ServiceError: {bases: [RuntimeError, Exception, BaseException, object]}
  TrendAnswer: {}
  backtest: {positional: [runs], keywords: [runs, min, min_levels], required: [runs], defaults: {}}
  calibrate: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, method, fit, include_probabilities], required: [], defaults: {scores: null}}
  estimate: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, metrics, error_costs, include_record, time, batch_id, include_matrix], required: [], defaults: {scores: null}}
  gate: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, metrics, error_costs, require, max_drop, at_most, slice_require, slice_at_most, max_gap, min_slice_items, include_record, time, batch_id, trust, over, min_categories, costs, include_matrix], required: [], defaults: {scores: null}}
  matrix: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, precision_levels, recall_levels, min_precision, max_fpr, error_costs, trust, systems], required: [], defaults: {scores: null}}
  plan: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, metrics, error_costs, require, max_drop, at_most, slice_require, slice_at_most, max_gap, min_slice_items, budget, target, stopping, items_per_label, seed], required: [], defaults: {scores: null}}
  render: {positional: [answer, format], keywords: [answer, format, verbose], required: [answer], defaults: {format: text, verbose: false}}
  to_json: {positional: [answer], keywords: [answer], required: [answer], defaults: {}}
  trend: {positional: [records], keywords: [records, period, window, require, at_most, categories, false_alarm_every, metrics, error_costs, scope, confidence, model, stage], required: [records], defaults: {}}
  Client.backtest: {positional: [runs], keywords: [runs, min, min_levels], required: [runs], defaults: {}}
  Client.calibrate: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, method, fit, include_probabilities], required: [], defaults: {scores: null}}
  Client.estimate: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, metrics, error_costs, include_record, time, batch_id, include_matrix], required: [], defaults: {scores: null}}
  Client.gate: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, metrics, error_costs, require, max_drop, at_most, slice_require, slice_at_most, max_gap, min_slice_items, include_record, time, batch_id, trust, over, min_categories, costs, include_matrix], required: [], defaults: {scores: null}}
  Client.matrix: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, precision_levels, recall_levels, min_precision, max_fpr, error_costs, trust, systems], required: [], defaults: {scores: null}}
  Client.plan: {positional: [scores], keywords: [scores, probabilities, threshold, decisions, labels, ids, counts, strata, inclusion_probabilities, reference, calibrator, plan_scores, plan_decisions, baseline, training, members, slices, clusters, weights, prevalence, judge, categories, classes, task, scale, score_of, ignore_label, float32, sampling, judge_threshold, plan, scope, confidence, adjust_prevalence, bins, model, stage, positive, metrics, error_costs, require, max_drop, at_most, slice_require, slice_at_most, max_gap, min_slice_items, budget, target, stopping, items_per_label, seed], required: [], defaults: {scores: null}}
  Client.trend: {positional: [records], keywords: [records, period, window, require, at_most, categories, false_alarm_every, metrics, error_costs, scope, confidence, model, stage], required: [records], defaults: {}}
operations:
  POST /v1/estimate: {takes: [application/json, text/csv, text/tab-separated-values, application/vnd.openxmlformats-officedocument.spreadsheetml.sheet, application/vnd.apache.parquet, application/jsonl, application/x-ndjson, multipart/form-data], gives: [application/json, text/html], request: {$ref: EstimateRequest}, answer: {$ref: EstimateAnswer}}
  POST /v1/gate: {takes: [application/json, text/csv, text/tab-separated-values, application/vnd.openxmlformats-officedocument.spreadsheetml.sheet, application/vnd.apache.parquet, application/jsonl, application/x-ndjson, multipart/form-data], gives: [application/json, text/html], request: {$ref: GateRequest}, answer: {$ref: GateAnswer}}
  POST /v1/plan: {takes: [application/json, text/csv, text/tab-separated-values, application/vnd.openxmlformats-officedocument.spreadsheetml.sheet, application/vnd.apache.parquet, application/jsonl, application/x-ndjson, multipart/form-data], gives: [application/json, text/html], request: {$ref: PlanRequest}, answer: {$ref: PlanAnswer}}
  POST /v1/calibrate: {takes: [application/json, text/csv, text/tab-separated-values, application/vnd.openxmlformats-officedocument.spreadsheetml.sheet, application/vnd.apache.parquet, application/jsonl, application/x-ndjson, multipart/form-data], gives: [application/json, text/html], request: {$ref: CalibrateRequest}, answer: {$ref: CalibrateAnswer}}
  POST /v1/matrix: {takes: [application/json, text/csv, text/tab-separated-values, application/vnd.openxmlformats-officedocument.spreadsheetml.sheet, application/vnd.apache.parquet, application/jsonl, application/x-ndjson, multipart/form-data], gives: [application/json, text/html], request: {$ref: MatrixRequest}, answer: {$ref: MatrixAnswer}}
  POST /v1/backtest: {takes: [application/json, text/csv, text/tab-separated-values, application/vnd.openxmlformats-officedocument.spreadsheetml.sheet, application/vnd.apache.parquet, application/jsonl, application/x-ndjson, multipart/form-data], gives: [application/json, text/html], request: {$ref: BacktestRequest}, answer: {$ref: BacktestAnswer}}
  POST /v1/trend: {takes: [application/json, application/jsonl, application/x-ndjson], gives: [application/json, text/html], request: {$ref: TrendRequest}, answer: {$ref: TrendAnswer}}
  GET /healthz: {takes: [], gives: [application/json], answer: {type: object, properties: {status: {const: ok}}, required: [status]}}
  GET /readyz: {takes: [], gives: [application/json], answer: {type: object, properties: {status: {const: ok}}, required: [status]}}
  GET /metrics: {takes: [], gives: [text/plain]}
  GET /openapi.yaml: {takes: [], gives: [application/yaml]}
schemas:
  Advice:
    properties:
      best_f1: {anyOf: [{$ref: Point}, {type: 'null'}]}
      most_recall: {anyOf: [{$ref: Point}, {type: 'null'}]}
      certified: {anyOf: [{$ref: Point}, {type: 'null'}]}
      least_cost: {anyOf: [{$ref: CostPoint}, {type: 'null'}], default: null}
      certified_cost: {anyOf: [{$ref: CostPoint}, {type: 'null'}], default: null}
      most_recall_at_fpr: {anyOf: [{$ref: RatePoint}, {type: 'null'}], default: null}
      certified_at_fpr: {anyOf: [{$ref: RatePoint}, {type: 'null'}], default: null}
    required: [best_f1, most_recall, certified, least_cost, certified_cost, most_recall_at_fpr, certified_at_fpr]
    type: object
  Agreement:
    properties:
      category: {anyOf: [{type: string}, {type: 'null'}]}
      rule: {enum: [unanimous, majority], type: string}
      items: {type: integer}
      agreed: {type: number}
      alpha: {anyOf: [{type: number}, {type: 'null'}]}
      differing: {items: {type: string}, type: array}
      unsettled: {items: {type: string}, type: array}
    required: [category, rule, items, agreed, alpha, differing, unsettled]
    type: object
  Alarm:
    properties:
      raised: {type: boolean}
      at: {anyOf: [{format: date-time, type: string}, {type: 'null'}]}
      metric: {anyOf: [{type: string}, {type: 'null'}]}
      cleared_at: {anyOf: [{format: date-time, type: string}, {type: 'null'}]}
    required: [raised, at, metric, cleared_at]
    type: object
  AtPrevalence:
    properties:
      prevalence: {type: number}
      precision: {$ref: Interval}
    required: [prevalence, precision]
    type: object
  Audit-Input:
    additionalProperties: false
    properties:
      drawn: {enum: [random, stratified, weighted, planned], type: string}
      cells: {items: {$ref: AuditCell-Input}, type: array}
    required: [drawn, cells]
    type: object
  Audit-Output:
    properties:
      drawn: {enum: [random, stratified, weighted, planned], type: string}
      cells: {items: {$ref: AuditCell-Output}, type: array}
    required: [drawn, cells]
    type: object
  AuditCell-Input:
    additionalProperties: false
    properties:
      kind: {type: string}
      flagged: {type: boolean}
      size: {type: number}
      seen: {maxItems: 3, minItems: 3, prefixItems: [{type: number}, {type: number}, {type: number}], type: array}
      chance: {anyOf: [{type: number}, {type: 'null'}], default: null}
      others: {default: [], items: {type: number}, type: array}
    required: [kind, flagged, size, seen]
    type: object
  AuditCell-Output:
    properties:
      kind: {type: string}
      flagged: {type: boolean}
      size: {type: number}
      seen: {maxItems: 3, minItems: 3, prefixItems: [{type: number}, {type: number}, {type: number}], type: array}
      chance: {anyOf: [{type: number}, {type: 'null'}], default: null}
      others: {default: [], items: {type: number}, type: array}
    required: [kind, flagged, size, seen, chance, others]
    type: object
  AveragedSlice:
    properties:
      by: {type: string}
      value: {type: string}
      items: {type: integer}
      labeled: {type: integer}
      best: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      macro: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      weighted: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
    required: [by, value, items, labeled, best, macro, weighted]
    type: object
  BacktestAnswer:
    properties:
      min: {type: number}
      methods: {items: {$ref: MethodRecord}, type: array}
      sign_tests: {items: {$ref: SignTest}, type: array}
      input: {anyOf: [{$ref: Input-Output}, {type: 'null'}], default: null}
    required: [min, methods, sign_tests, input]
    type: object
  BacktestRequest:
    additionalProperties: false
    properties:
      runs: {items: {$ref: Run}, minItems: 1, type: array}
      min: {default: 0.75, maximum: 1, minimum: 0, type: number}
      min_levels: {items: {maximum: 1, minimum: 0, type: number}, type: array}
      input: {anyOf: [{$ref: Input-Input}, {type: 'null'}], default: null}
    required: [runs]
    type: object
  Bands-Input:
    additionalProperties: false
    properties:
      edges: {items: {type: number}, type: array}
      items: {items: {type: number}, type: array}
      negatives: {items: {type: number}, type: array}
      positives: {items: {type: number}, type: array}
      skipped: {items: {type: number}, type: array}
      expected: {items: {type: number}, type: array}
    required: [edges, items, negatives, positives, skipped, expected]
    type: object
  Bands-Output:
    properties:
      edges: {items: {type: number}, type: array}
      items: {items: {type: number}, type: array}
      negatives: {items: {type: number}, type: array}
      positives: {items: {type: number}, type: array}
      skipped: {items: {type: number}, type: array}
      expected: {items: {type: number}, type: array}
    required: [edges, items, negatives, positives, skipped, expected]
    type: object
  Baseline:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
    type: object
  BatchRequest:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}, {type: 'null'}], default: null}
      ids: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      strata: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      inclusion_probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      reference: {anyOf: [{$ref: Reference}, {type: 'null'}], default: null}
      calibrator: {anyOf: [{$ref: Calibrator-Input}, {type: 'null'}], default: null}
      plan_scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      plan_decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      baseline: {anyOf: [{$ref: Baseline}, {type: 'null'}], default: null}
      training: {anyOf: [{$ref: Training}, {type: 'null'}], default: null}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      slices: {anyOf: [{additionalProperties: {items: {type: [string, number, boolean, 'null']}, type: array}, maxProperties: 8, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {additionalProperties: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}]}, type: object}, {type: 'null'}], default: null}
      judge: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      categories: {anyOf: [{additionalProperties: {$ref: CategoryFields}, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      classes: {anyOf: [{items: {type: [string, integer]}, type: array}, {type: 'null'}], default: null}
      task: {anyOf: [{enum: [multiclass, multilabel], type: string}, {type: 'null'}], default: null}
      scale: {default: probability, enum: [probability, logit, margin], type: string}
      score_of: {default: positive, enum: [positive, decision], type: string}
      positive: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      ignore_label: {anyOf: [{type: integer}, {minLength: 1, type: string}, {type: 'null'}], default: null}
      float32: {default: false, type: boolean}
      sampling: {anyOf: [{enum: [random, stratified, weighted, selected, by_class], type: string}, {type: 'null'}], default: null}
      judge_threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      plan: {anyOf: [{$ref: Plan}, {$ref: Plan2}, {type: 'null'}], default: null}
      scope: {default: future, enum: [future, batch], type: string}
      confidence: {default: 0.95, maximum: 0.9999, minimum: 0.5, type: number}
      adjust_prevalence: {default: false, type: boolean}
      bins: {default: 10, minimum: 1, type: integer}
      model: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      stage: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      input: {anyOf: [{$ref: Input-Input}, {type: 'null'}], default: null}
    type: object
  Bin:
    properties:
      low: {type: number}
      high: {type: number}
      labeled: {type: number}
      mean_score: {type: number}
      positive_rate: {type: number}
      rate_low: {type: number}
      rate_high: {type: number}
      share_of_positives: {anyOf: [{type: number}, {type: 'null'}]}
    required: [low, high, labeled, mean_score, positive_rate, rate_low, rate_high, share_of_positives]
    type: object
  Blocker:
    properties:
      verdict: {enum: [pass, fail, undecided], type: string}
      needs: {enum: [new_plan, more_labels, missing_labels, more_items, better_model, flagged_items, sampling, options, item_rows], type: string}
      labels_needed: {anyOf: [{type: integer}, {type: 'null'}]}
      categories: {items: {type: string}, type: array}
    required: [verdict, needs, labels_needed, categories]
    type: object
  BrierParts:
    properties:
      miscalibration: {type: number}
      discrimination: {type: number}
      uncertainty: {type: number}
    required: [miscalibration, discrimination, uncertainty]
    type: object
  BudgetCurve:
    properties:
      metric: {type: string}
      is_change: {type: boolean}
      value: {type: number}
      limit: {anyOf: [{type: number}, {type: 'null'}]}
      budgets: {items: {type: integer}, type: array}
      low: {items: {type: number}, type: array}
      high: {items: {type: number}, type: array}
    required: [metric, is_change, value, limit, budgets, low, high]
    type: object
  CalibrateAnswer:
    properties:
      categories: {items: {$ref: CategoryCalibration}, type: array}
      input: {anyOf: [{$ref: Input-Output}, {type: 'null'}], default: null}
    required: [categories, input]
    type: object
  CalibrateRequest:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}, {type: 'null'}], default: null}
      ids: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      strata: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      inclusion_probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      reference: {anyOf: [{$ref: Reference}, {type: 'null'}], default: null}
      calibrator: {anyOf: [{$ref: Calibrator-Input}, {type: 'null'}], default: null}
      plan_scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      plan_decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      baseline: {anyOf: [{$ref: Baseline}, {type: 'null'}], default: null}
      training: {anyOf: [{$ref: Training}, {type: 'null'}], default: null}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      slices: {anyOf: [{additionalProperties: {items: {type: [string, number, boolean, 'null']}, type: array}, maxProperties: 8, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {additionalProperties: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}]}, type: object}, {type: 'null'}], default: null}
      judge: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      categories: {anyOf: [{additionalProperties: {$ref: CategoryFields}, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      classes: {anyOf: [{items: {type: [string, integer]}, type: array}, {type: 'null'}], default: null}
      task: {anyOf: [{enum: [multiclass, multilabel], type: string}, {type: 'null'}], default: null}
      scale: {default: probability, enum: [probability, logit, margin], type: string}
      score_of: {default: positive, enum: [positive, decision], type: string}
      positive: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      ignore_label: {anyOf: [{type: integer}, {minLength: 1, type: string}, {type: 'null'}], default: null}
      float32: {default: false, type: boolean}
      sampling: {anyOf: [{enum: [random, stratified, weighted, selected, by_class], type: string}, {type: 'null'}], default: null}
      judge_threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      plan: {anyOf: [{$ref: Plan}, {$ref: Plan2}, {type: 'null'}], default: null}
      scope: {default: future, enum: [future, batch], type: string}
      confidence: {default: 0.95, maximum: 0.9999, minimum: 0.5, type: number}
      adjust_prevalence: {default: false, type: boolean}
      bins: {default: 10, minimum: 1, type: integer}
      model: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      stage: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      input: {anyOf: [{$ref: Input-Input}, {type: 'null'}], default: null}
      method: {default: auto, enum: [auto, isotonic, platt, beta, simple, simple_mixed, committee, committee_mixed], type: string}
      fit: {default: newton, enum: [newton, smoothed], type: string}
      include_probabilities: {default: false, type: boolean}
    type: object
  Calibration:
    properties:
      histogram: {items: {type: number}, type: array}
      extreme_share: {type: number}
      ece: {anyOf: [{type: number}, {type: 'null'}], default: null}
      brier: {anyOf: [{type: number}, {type: 'null'}], default: null}
      brier_parts: {anyOf: [{$ref: BrierParts}, {type: 'null'}], default: null}
      log_loss: {anyOf: [{type: number}, {type: 'null'}], default: null}
      slope: {anyOf: [{type: number}, {type: 'null'}], default: null}
      intercept: {anyOf: [{type: number}, {type: 'null'}], default: null}
      p_value: {anyOf: [{type: number}, {type: 'null'}], default: null}
      hidden_share: {anyOf: [{type: number}, {type: 'null'}], default: null}
      hidden_p_value: {anyOf: [{type: number}, {type: 'null'}], default: null}
      lewis_error: {anyOf: [{additionalProperties: {anyOf: [{type: number}, {type: 'null'}]}, type: object}, {type: 'null'}], default: null}
      biased: {default: false, type: boolean}
      reliability: {default: [], items: {$ref: Bin}, type: array}
      reliability_near_zero: {default: [], items: {$ref: Bin}, type: array}
    required: [histogram, extreme_share, ece, brier, brier_parts, log_loss, slope, intercept, p_value, hidden_share, hidden_p_value, lewis_error, biased, reliability, reliability_near_zero]
    type: object
  Calibrator-Input:
    additionalProperties: false
    properties:
      version: {const: 1, type: integer}
      method: {anyOf: [{enum: [identity, isotonic, platt, beta], type: string}, {enum: [simple, simple_mixed, committee, committee_mixed], type: string}]}
      basis: {enum: [reference, scores], type: string}
      scale: {enum: [probability, logit, margin], type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      score_range: {maxItems: 2, minItems: 2, prefixItems: [{type: number}, {type: number}], type: array}
      labeled: {type: number}
      prevalence: {type: number}
      center: {default: 0.0, type: number}
      spread: {default: 1.0, type: number}
      coefficients: {default: [], items: {type: number}, type: array}
      knots: {default: [], items: {type: number}, type: array}
      levels: {default: [], items: {type: number}, type: array}
      members: {default: [], items: {type: integer}, type: array}
      separated: {default: false, type: boolean}
      unflagged: {anyOf: [{$ref: Bands-Input}, {type: 'null'}], default: null}
      flagged: {anyOf: [{$ref: Bands-Input}, {type: 'null'}], default: null}
    required: [version, method, basis, scale, threshold, score_range, labeled, prevalence]
    type: object
  Calibrator-Output:
    properties:
      version: {const: 1, type: integer}
      method: {anyOf: [{enum: [identity, isotonic, platt, beta], type: string}, {enum: [simple, simple_mixed, committee, committee_mixed], type: string}]}
      basis: {enum: [reference, scores], type: string}
      scale: {enum: [probability, logit, margin], type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      score_range: {maxItems: 2, minItems: 2, prefixItems: [{type: number}, {type: number}], type: array}
      labeled: {type: number}
      prevalence: {type: number}
      center: {default: 0.0, type: number}
      spread: {default: 1.0, type: number}
      coefficients: {default: [], items: {type: number}, type: array}
      knots: {default: [], items: {type: number}, type: array}
      levels: {default: [], items: {type: number}, type: array}
      members: {default: [], items: {type: integer}, type: array}
      separated: {default: false, type: boolean}
      unflagged: {anyOf: [{$ref: Bands-Output}, {type: 'null'}], default: null}
      flagged: {anyOf: [{$ref: Bands-Output}, {type: 'null'}], default: null}
    required: [version, method, basis, scale, threshold, score_range, labeled, prevalence, center, spread, coefficients, knots, levels, members, separated, unflagged, flagged]
    type: object
  CategoryCalibration:
    properties:
      name: {type: string}
      calibrator: {$ref: Calibrator-Output}
      before: {anyOf: [{$ref: Calibration}, {type: 'null'}]}
      after: {$ref: Calibration}
      notices: {items: {$ref: Notice}, type: array}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}]}
      positive_share: {anyOf: [{type: number}, {type: 'null'}], default: null}
      curve: {default: [], items: {$ref: CurvePoint}, type: array}
    required: [name, calibrator, before, after, notices, probabilities, positive_share, curve]
    type: object
  CategoryEstimate:
    properties:
      name: {type: string}
      items: {type: integer}
      labeled: {type: integer}
      skipped: {type: integer}
      predicted_positive: {type: integer}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      best: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      estimates: {additionalProperties: {$ref: Estimate}, propertyNames: {enum: [lewis, calibrated, leave_one_out, sample, stratified, weighted, assisted, mixed, judge]}, type: object}
      difference: {anyOf: [{$ref: Metrics}, {type: 'null'}]}
      calibration: {anyOf: [{$ref: Calibration}, {type: 'null'}]}
      drift: {anyOf: [{$ref: Drift}, {type: 'null'}]}
      notices: {items: {$ref: Notice}, type: array}
      slices: {default: [], items: {$ref: SliceEstimate}, type: array}
      clusters: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      effective_items: {anyOf: [{type: number}, {type: 'null'}], default: null}
      cluster_correlation: {anyOf: [{type: number}, {type: 'null'}], default: null}
      by_prevalence: {default: [], items: {$ref: AtPrevalence}, type: array}
      judge: {anyOf: [{$ref: Judge}, {type: 'null'}], default: null}
      labeled_positive: {default: 0, type: integer}
    required: [name, items, labeled, skipped, predicted_positive, threshold, best, estimates, difference, calibration, drift, notices, slices, clusters, effective_items, cluster_correlation, by_prevalence, judge, labeled_positive]
    type: object
  CategoryFields:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}, {type: 'null'}], default: null}
      ids: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      strata: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      inclusion_probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      reference: {anyOf: [{$ref: Reference}, {type: 'null'}], default: null}
      calibrator: {anyOf: [{$ref: Calibrator-Input}, {type: 'null'}], default: null}
      plan_scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      plan_decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      baseline: {anyOf: [{$ref: Baseline}, {type: 'null'}], default: null}
      training: {anyOf: [{$ref: Training}, {type: 'null'}], default: null}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      slices: {anyOf: [{additionalProperties: {items: {type: [string, number, boolean, 'null']}, type: array}, maxProperties: 8, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {type: 'null'}], default: null}
      judge: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
    type: object
  CategoryItems:
    properties:
      name: {type: string}
      budget: {type: integer}
      forecast: {$ref: Forecast}
      notices: {items: {$ref: Notice}, type: array}
      indices: {items: {type: integer}, type: array}
    required: [name, budget, forecast, notices, indices]
    type: object
  CategoryLimits:
    additionalProperties: false
    properties:
      require: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 1.0, minimum: -1.0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      at_most: {anyOf: [{additionalProperties: false, properties: {fpr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
    type: object
  CategoryPlan-Input:
    additionalProperties: false
    properties:
      name: {type: string}
      ids: {type: string}
      scores: {type: string}
      layout: {type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      by_strata: {type: boolean}
      by_baseline: {type: boolean}
      budget: {type: integer}
      focus: {type: integer}
      edges: {items: {type: number}, type: array}
      sizes: {items: {type: integer}, type: array}
      rates: {items: {type: number}, type: array}
      guesses: {items: {type: number}, type: array}
      draws: {items: {type: integer}, type: array}
    required: [name, ids, scores, layout, threshold, by_strata, by_baseline, budget, focus, edges, sizes, rates, guesses, draws]
    type: object
  CategoryPlan-Output:
    properties:
      name: {type: string}
      ids: {type: string}
      scores: {type: string}
      layout: {type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      by_strata: {type: boolean}
      by_baseline: {type: boolean}
      budget: {type: integer}
      focus: {type: integer}
      edges: {items: {type: number}, type: array}
      sizes: {items: {type: integer}, type: array}
      rates: {items: {type: number}, type: array}
      guesses: {items: {type: number}, type: array}
      draws: {items: {type: integer}, type: array}
    required: [name, ids, scores, layout, threshold, by_strata, by_baseline, budget, focus, edges, sizes, rates, guesses, draws]
    type: object
  CategoryPlan2-Input:
    additionalProperties: false
    properties:
      name: {type: string}
      ids: {type: string}
      scores: {type: string}
      layout: {type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      by_strata: {type: boolean}
      by_baseline: {type: boolean}
      budget: {type: integer}
      focus: {type: integer}
      edges: {items: {type: number}, type: array}
      sizes: {items: {type: integer}, type: array}
      rates: {items: {type: number}, type: array}
      guesses: {items: {type: number}, type: array}
      draws: {items: {type: integer}, type: array}
      clusters: {anyOf: [{type: string}, {type: 'null'}]}
      judge: {anyOf: [{type: string}, {type: 'null'}]}
      judge_edges: {items: {type: number}, type: array}
      moves: {items: {type: integer}, type: array}
    required: [name, ids, scores, layout, threshold, by_strata, by_baseline, budget, focus, edges, sizes, rates, guesses, draws, clusters, judge, judge_edges, moves]
    type: object
  CategoryPlan2-Output:
    properties:
      name: {type: string}
      ids: {type: string}
      scores: {type: string}
      layout: {type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      by_strata: {type: boolean}
      by_baseline: {type: boolean}
      budget: {type: integer}
      focus: {type: integer}
      edges: {items: {type: number}, type: array}
      sizes: {items: {type: integer}, type: array}
      rates: {items: {type: number}, type: array}
      guesses: {items: {type: number}, type: array}
      draws: {items: {type: integer}, type: array}
      clusters: {anyOf: [{type: string}, {type: 'null'}]}
      judge: {anyOf: [{type: string}, {type: 'null'}]}
      judge_edges: {items: {type: number}, type: array}
      moves: {items: {type: integer}, type: array}
    required: [name, ids, scores, layout, threshold, by_strata, by_baseline, budget, focus, edges, sizes, rates, guesses, draws, clusters, judge, judge_edges, moves]
    type: object
  CategoryReach:
    properties:
      name: {type: string}
      basis: {enum: [labels, reference, scores], type: string}
      exact: {type: boolean}
      recall_at_precision: {items: {anyOf: [{type: number}, {type: 'null'}]}, type: array}
      points: {items: {anyOf: [{$ref: Point}, {type: 'null'}]}, type: array}
      certified_points: {items: {anyOf: [{$ref: Point}, {type: 'null'}]}, type: array}
      advice: {$ref: Advice}
      curve: {items: {$ref: Point}, type: array}
      notices: {items: {$ref: Notice}, type: array}
      prevalence: {type: number}
    required: [name, basis, exact, recall_at_precision, points, certified_points, advice, curve, notices, prevalence]
    type: object
  CategoryRecord-Input:
    additionalProperties: false
    properties:
      name: {type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      items: {type: number}
      flagged: {type: number}
      labeled: {type: number}
      claimed: {anyOf: [{maxItems: 2, minItems: 2, prefixItems: [{type: number}, {type: number}], type: array}, {type: 'null'}]}
      reference: {anyOf: [{$ref: RecordedBands-Input}, {type: 'null'}]}
      banded: {items: {type: number}, type: array}
      audit: {anyOf: [{$ref: Audit-Input}, {type: 'null'}]}
    required: [name, threshold, items, flagged, labeled, claimed, reference, banded, audit]
    type: object
  CategoryTrend:
    properties:
      name: {type: string}
      items: {type: integer}
      labeled: {type: integer}
      audited_items: {type: integer}
      pooled: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      claimed: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      gap: {additionalProperties: {type: number}, type: object}
      drift: {anyOf: [{$ref: Drift}, {type: 'null'}]}
      periods: {items: {$ref: Period}, type: array}
      last_audit: {anyOf: [{format: date-time, type: string}, {type: 'null'}]}
      require: {additionalProperties: {type: number}, type: object}
      at_most: {additionalProperties: {type: number}, type: object}
      alarm: {$ref: Alarm}
      notices: {items: {$ref: Notice}, type: array}
    required: [name, items, labeled, audited_items, pooled, claimed, gap, drift, periods, last_audit, require, at_most, alarm, notices]
    type: object
  CategoryVerdict:
    properties:
      name: {type: string}
      verdict: {enum: [pass, fail, undecided], type: string}
      basis: {anyOf: [{enum: [labels, reference, scores], type: string}, {type: 'null'}]}
      checks: {items: {$ref: Check}, type: array}
      probability_met: {anyOf: [{type: number}, {type: 'null'}]}
      expected_loss: {anyOf: [{$ref: ExpectedLoss}, {type: 'null'}]}
      labels_needed: {anyOf: [{type: integer}, {type: 'null'}]}
      labels_needed_reason: {anyOf: [{type: string}, {type: 'null'}]}
      notices: {items: {$ref: Notice}, type: array}
      needs: {anyOf: [{enum: [new_plan, more_labels, missing_labels, more_items, better_model, flagged_items, sampling, options, item_rows], type: string}, {type: 'null'}], default: null}
      labels_needed_range: {anyOf: [{maxItems: 2, minItems: 2, prefixItems: [{anyOf: [{type: integer}, {type: 'null'}]}, {anyOf: [{type: integer}, {type: 'null'}]}], type: array}, {type: 'null'}], default: null}
      labels_needed_basis: {anyOf: [{enum: [labels, reference, scores], type: string}, {type: 'null'}], default: null}
      labels_needed_median: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      slices: {default: [], items: {$ref: SliceVerdict}, type: array}
      items_needed: {anyOf: [{type: integer}, {type: 'null'}], default: null}
    required: [name, verdict, basis, checks, probability_met, expected_loss, labels_needed, labels_needed_reason, notices, needs, labels_needed_range, labels_needed_basis, labels_needed_median, slices, items_needed]
    type: object
  Check:
    properties:
      metric: {type: string}
      min: {type: number}
      value: {anyOf: [{type: number}, {type: 'null'}]}
      low: {anyOf: [{type: number}, {type: 'null'}]}
      high: {anyOf: [{type: number}, {type: 'null'}]}
      low_confidence: {type: number}
      high_confidence: {type: number}
      verdict: {enum: [pass, fail, undecided], type: string}
      kind: {enum: [require, max_drop, min_categories, at_most, max_gap], type: string}
      over: {enum: [each, micro, macro, weighted], type: string}
      basis: {anyOf: [{enum: [labels, reference, scores], type: string}, {type: 'null'}]}
      suggests: {anyOf: [{enum: [pass, fail, undecided], type: string}, {type: 'null'}], default: null}
      reason: {anyOf: [{type: string}, {type: 'null'}], default: null}
      unseen_positives_to_overturn: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      max: {anyOf: [{type: number}, {type: 'null'}], default: null}
      by: {anyOf: [{type: string}, {type: 'null'}], default: null}
      between: {anyOf: [{maxItems: 2, minItems: 2, prefixItems: [{type: string}, {type: string}], type: array}, {type: 'null'}], default: null}
    required: [metric, min, value, low, high, low_confidence, high_confidence, verdict, kind, over, basis, suggests, reason, unseen_positives_to_overturn, max, by, between]
    type: object
  Confusion:
    properties:
      tp: {type: number}
      fp: {type: number}
      fn: {type: number}
      tn: {type: number}
    required: [tp, fp, fn, tn]
    type: object
  CostPoint:
    properties:
      threshold: {type: number}
      cost: {type: number}
    required: [threshold, cost]
    type: object
  Costs:
    additionalProperties: false
    properties:
      bad_deploy: {default: 1, maximum: 1000000000000000.0, minimum: 0, type: number}
      missed_deploy: {default: 1, maximum: 1000000000000000.0, minimum: 0, type: number}
    type: object
  Coverage:
    properties:
      runs: {type: integer}
      share: {type: number}
      too_high: {type: integer}
      too_low: {type: integer}
      mean_width: {type: number}
    required: [runs, share, too_high, too_low, mean_width]
    type: object
  CurvePoint:
    properties:
      score: {type: number}
      probability: {type: number}
    required: [score, probability]
    type: object
  Cut-Input:
    properties:
      model: {enum: [scores, baseline], type: string}
      source: {enum: [given, default, decisions, top_class], type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
    required: [model, source]
    type: object
  Cut-Output:
    properties:
      model: {enum: [scores, baseline], type: string}
      source: {enum: [given, default, decisions, top_class], type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
    required: [model, source, threshold]
    type: object
  Drift:
    properties:
      distance: {type: number}
      flagged_ratio: {anyOf: [{type: number}, {type: 'null'}]}
      drifted: {type: boolean}
    required: [distance, flagged_ratio, drifted]
    type: object
  EitherPlan:
    properties:
      version: {enum: [1, 2], type: integer}
      seed: {type: integer}
      stopping: {enum: [fixed, anytime], type: string}
      categories: {items: {anyOf: [{$ref: CategoryPlan-Output}, {$ref: CategoryPlan2-Output}]}, type: array}
      checksum: {type: string}
    required: [version, seed, stopping, categories, checksum]
    type: object
  ErrorCosts:
    additionalProperties: false
    properties:
      false_positive: {maximum: 1000000000000000.0, minimum: 0, type: number}
      false_negative: {maximum: 1000000000000000.0, minimum: 0, type: number}
    required: [false_positive, false_negative]
    type: object
  Estimate:
    properties:
      method: {enum: [lewis, calibrated, leave_one_out, sample, stratified, weighted, assisted, mixed, judge], type: string}
      basis: {enum: [labels, reference, scores], type: string}
      precision: {$ref: Interval}
      recall: {$ref: Interval}
      f1: {$ref: Interval}
      accuracy: {$ref: Interval}
      metrics: {additionalProperties: {$ref: Interval}, type: object}
      confusion: {$ref: Confusion}
    required: [method, basis, precision, recall, f1, accuracy, metrics, confusion]
    type: object
  EstimateAnswer:
    properties:
      model: {anyOf: [{type: string}, {type: 'null'}]}
      stage: {type: string}
      confidence: {type: number}
      scope: {enum: [future, batch], type: string}
      overall: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      macro: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      accuracy: {anyOf: [{$ref: Interval}, {type: 'null'}]}
      categories: {items: {$ref: CategoryEstimate}, type: array}
      notices: {items: {$ref: Notice}, type: array}
      matrix: {anyOf: [{$ref: MatrixAnswer}, {type: 'null'}], default: null}
      input: {anyOf: [{$ref: Input-Output}, {type: 'null'}], default: null}
      weighted: {anyOf: [{$ref: Estimate}, {type: 'null'}], default: null}
      slices: {default: [], items: {$ref: AveragedSlice}, type: array}
      record: {anyOf: [{$ref: Record-Output}, {type: 'null'}], default: null}
    required: [model, stage, confidence, scope, overall, macro, accuracy, categories, notices, matrix, input, weighted, slices, record]
    type: object
  EstimateRequest:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}, {type: 'null'}], default: null}
      ids: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      strata: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      inclusion_probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      reference: {anyOf: [{$ref: Reference}, {type: 'null'}], default: null}
      calibrator: {anyOf: [{$ref: Calibrator-Input}, {type: 'null'}], default: null}
      plan_scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      plan_decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      baseline: {anyOf: [{$ref: Baseline}, {type: 'null'}], default: null}
      training: {anyOf: [{$ref: Training}, {type: 'null'}], default: null}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      slices: {anyOf: [{additionalProperties: {items: {type: [string, number, boolean, 'null']}, type: array}, maxProperties: 8, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {additionalProperties: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}]}, type: object}, {type: 'null'}], default: null}
      judge: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      categories: {anyOf: [{additionalProperties: {$ref: CategoryFields}, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      classes: {anyOf: [{items: {type: [string, integer]}, type: array}, {type: 'null'}], default: null}
      task: {anyOf: [{enum: [multiclass, multilabel], type: string}, {type: 'null'}], default: null}
      scale: {default: probability, enum: [probability, logit, margin], type: string}
      score_of: {default: positive, enum: [positive, decision], type: string}
      positive: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      ignore_label: {anyOf: [{type: integer}, {minLength: 1, type: string}, {type: 'null'}], default: null}
      float32: {default: false, type: boolean}
      sampling: {anyOf: [{enum: [random, stratified, weighted, selected, by_class], type: string}, {type: 'null'}], default: null}
      judge_threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      plan: {anyOf: [{$ref: Plan}, {$ref: Plan2}, {type: 'null'}], default: null}
      scope: {default: future, enum: [future, batch], type: string}
      confidence: {default: 0.95, maximum: 0.9999, minimum: 0.5, type: number}
      adjust_prevalence: {default: false, type: boolean}
      bins: {default: 10, minimum: 1, type: integer}
      model: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      stage: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      input: {anyOf: [{$ref: Input-Input}, {type: 'null'}], default: null}
      metrics: {default: [], items: {anyOf: [{enum: [precision, recall, f1, accuracy, specificity, fpr, fnr, npv, prevalence, missed, balanced_accuracy, mcc, roc_auc, average_precision, cost], type: string}, {pattern: '^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$', type: string}]}, maxItems: 1000, type: array}
      error_costs: {anyOf: [{$ref: ErrorCosts}, {type: 'null'}], default: null}
      include_record: {default: false, type: boolean}
      time: {anyOf: [{type: string}, {type: 'null'}], default: null}
      batch_id: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      include_matrix: {default: false, type: boolean}
    type: object
  ExpectedLoss:
    properties:
      deploy: {type: number}
      reject: {type: number}
    required: [deploy, reject]
    type: object
  Fault:
    properties:
      pointer: {type: string}
      detail: {type: string}
    required: [pointer, detail]
    type: object
  Forecast:
    properties:
      basis: {anyOf: [{enum: [labels, reference, scores], type: string}, {type: 'null'}]}
      expected: {additionalProperties: {anyOf: [{type: number}, {type: 'null'}]}, type: object}
      width: {additionalProperties: {anyOf: [{type: number}, {type: 'null'}]}, type: object}
      chance_of_verdict: {anyOf: [{type: number}, {type: 'null'}]}
      labels_needed: {anyOf: [{type: integer}, {type: 'null'}]}
      chance_of_verdict_range: {anyOf: [{maxItems: 2, minItems: 2, prefixItems: [{type: number}, {type: number}], type: array}, {type: 'null'}], default: null}
      labels_needed_range: {anyOf: [{maxItems: 2, minItems: 2, prefixItems: [{anyOf: [{type: integer}, {type: 'null'}]}, {anyOf: [{type: integer}, {type: 'null'}]}], type: array}, {type: 'null'}], default: null}
      labels_needed_median: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      slices: {default: [], items: {$ref: SliceForecast}, type: array}
      curve: {anyOf: [{$ref: BudgetCurve}, {type: 'null'}], default: null}
    required: [basis, expected, width, chance_of_verdict, labels_needed, chance_of_verdict_range, labels_needed_range, labels_needed_median, slices, curve]
    type: object
  GateAnswer:
    properties:
      verdict: {enum: [pass, fail, undecided], type: string}
      summary: {type: string}
      model: {anyOf: [{type: string}, {type: 'null'}]}
      stage: {type: string}
      confidence: {type: number}
      scope: {enum: [future, batch], type: string}
      trust: {enum: [labels, reference, scores], type: string}
      checks: {items: {$ref: Check}, type: array}
      probability_met: {anyOf: [{type: number}, {type: 'null'}]}
      expected_loss: {anyOf: [{$ref: ExpectedLoss}, {type: 'null'}]}
      categories: {items: {$ref: CategoryVerdict}, type: array}
      estimate: {$ref: EstimateAnswer}
      matrix: {anyOf: [{$ref: MatrixAnswer}, {type: 'null'}], default: null}
      probability_basis: {anyOf: [{enum: [labels, reference, scores], type: string}, {type: 'null'}], default: null}
      next_step: {anyOf: [{$ref: NextStep}, {type: 'null'}], default: null}
      input: {anyOf: [{$ref: Input-Output}, {type: 'null'}], default: null}
      slices: {default: [], items: {$ref: SliceVerdict}, type: array}
      record: {anyOf: [{$ref: Record-Output}, {type: 'null'}], default: null}
      notices: {default: [], items: {$ref: Notice}, type: array}
      headline: {default: '', type: string}
      blockers: {default: [], items: {$ref: Blocker}, type: array}
    required: [verdict, summary, model, stage, confidence, scope, trust, checks, probability_met, expected_loss, categories, estimate, matrix, probability_basis, next_step, input, slices, record, notices, headline, blockers]
    type: object
  GateRequest:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}, {type: 'null'}], default: null}
      ids: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      strata: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      inclusion_probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      reference: {anyOf: [{$ref: Reference}, {type: 'null'}], default: null}
      calibrator: {anyOf: [{$ref: Calibrator-Input}, {type: 'null'}], default: null}
      plan_scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      plan_decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      baseline: {anyOf: [{$ref: Baseline}, {type: 'null'}], default: null}
      training: {anyOf: [{$ref: Training}, {type: 'null'}], default: null}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      slices: {anyOf: [{additionalProperties: {items: {type: [string, number, boolean, 'null']}, type: array}, maxProperties: 8, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {additionalProperties: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}]}, type: object}, {type: 'null'}], default: null}
      judge: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      categories: {anyOf: [{additionalProperties: {$ref: RequiringCategory}, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      classes: {anyOf: [{items: {type: [string, integer]}, type: array}, {type: 'null'}], default: null}
      task: {anyOf: [{enum: [multiclass, multilabel], type: string}, {type: 'null'}], default: null}
      scale: {default: probability, enum: [probability, logit, margin], type: string}
      score_of: {default: positive, enum: [positive, decision], type: string}
      positive: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      ignore_label: {anyOf: [{type: integer}, {minLength: 1, type: string}, {type: 'null'}], default: null}
      float32: {default: false, type: boolean}
      sampling: {anyOf: [{enum: [random, stratified, weighted, selected, by_class], type: string}, {type: 'null'}], default: null}
      judge_threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      plan: {anyOf: [{$ref: Plan}, {$ref: Plan2}, {type: 'null'}], default: null}
      scope: {default: future, enum: [future, batch], type: string}
      confidence: {default: 0.95, maximum: 0.9999, minimum: 0.5, type: number}
      adjust_prevalence: {default: false, type: boolean}
      bins: {default: 10, minimum: 1, type: integer}
      model: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      stage: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      input: {anyOf: [{$ref: Input-Input}, {type: 'null'}], default: null}
      metrics: {default: [], items: {anyOf: [{enum: [precision, recall, f1, accuracy, specificity, fpr, fnr, npv, prevalence, missed, balanced_accuracy, mcc, roc_auc, average_precision, cost], type: string}, {pattern: '^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$', type: string}]}, maxItems: 1000, type: array}
      error_costs: {anyOf: [{$ref: ErrorCosts}, {type: 'null'}], default: null}
      include_record: {default: false, type: boolean}
      time: {anyOf: [{type: string}, {type: 'null'}], default: null}
      batch_id: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      require: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 1.0, minimum: -1.0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      max_drop: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, fpr: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 2.0, minimum: 0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      at_most: {anyOf: [{additionalProperties: false, properties: {fpr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      slice_require: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 1.0, minimum: -1.0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      slice_at_most: {anyOf: [{additionalProperties: false, properties: {fpr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      max_gap: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, fpr: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 2.0, minimum: 0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      min_slice_items: {default: 0, minimum: 0, type: integer}
      trust: {default: labels, enum: [labels, reference, scores], type: string}
      over: {default: each, enum: [each, micro, macro, weighted], type: string}
      min_categories: {anyOf: [{minimum: 1, type: integer}, {type: 'null'}], default: null}
      costs: {$ref: Costs, default: {bad_deploy: 1.0, missed_deploy: 1.0}}
      include_matrix: {default: false, type: boolean}
    type: object
  Input-Input:
    properties:
      tables: {items: {$ref: TableReading}, type: array}
      thresholds: {items: {$ref: Cut-Input}, type: array}
      notices: {items: {$ref: Notice}, type: array}
      doubts: {items: {$ref: Notice}, type: array}
      agreement: {default: [], items: {$ref: Agreement}, type: array}
    required: [tables, thresholds, notices, doubts]
    type: object
  Input-Output:
    properties:
      tables: {items: {$ref: TableReading}, type: array}
      thresholds: {items: {$ref: Cut-Output}, type: array}
      notices: {items: {$ref: Notice}, type: array}
      doubts: {items: {$ref: Notice}, type: array}
      agreement: {default: [], items: {$ref: Agreement}, type: array}
    required: [tables, thresholds, notices, doubts, agreement]
    type: object
  Interval:
    properties:
      value: {anyOf: [{type: number}, {type: 'null'}]}
      low: {anyOf: [{type: number}, {type: 'null'}]}
      high: {anyOf: [{type: number}, {type: 'null'}]}
      reason: {anyOf: [{type: string}, {type: 'null'}], default: null}
    required: [value, low, high, reason]
    type: object
  Item:
    properties:
      id: {anyOf: [{type: integer}, {type: number}, {type: string}]}
      categories: {items: {type: string}, type: array}
    required: [id, categories]
    type: object
  Judge:
    properties:
      items: {type: integer}
      threshold: {type: number}
      precision: {$ref: Interval}
      recall: {$ref: Interval}
      accuracy: {$ref: Interval}
      claims: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      labels_saved: {anyOf: [{type: integer}, {type: 'null'}]}
    required: [items, threshold, precision, recall, accuracy, claims, labels_saved]
    type: object
  Loss:
    properties:
      min: {type: number}
      expected_loss: {type: number}
      bad_deploy: {type: number}
      missed_deploy: {type: number}
      observed_loss: {type: number}
    required: [min, expected_loss, bad_deploy, missed_deploy, observed_loss]
    type: object
  MatrixAnswer:
    properties:
      basis: {enum: [labels, reference, scores], type: string}
      counts: {items: {items: {type: integer}, type: array}, type: array}
      certified_counts: {items: {items: {type: integer}, type: array}, type: array}
      recall_at_precision: {items: {anyOf: [{type: number}, {type: 'null'}]}, type: array}
      micro_f1: {anyOf: [{type: number}, {type: 'null'}]}
      members: {items: {items: {items: {type: string}, type: array}, type: array}, type: array}
      unusable: {items: {type: string}, type: array}
      categories: {items: {$ref: CategoryReach}, type: array}
      notices: {items: {$ref: Notice}, type: array}
      precision_levels: {items: {type: number}, type: array}
      recall_levels: {items: {type: number}, type: array}
      min_precision: {type: number}
      confidence: {type: number}
      scope: {enum: [future, batch], type: string}
      systems: {default: [], items: {$ref: SystemMatrix}, type: array}
      differences: {default: [], items: {$ref: SystemDifference}, type: array}
      input: {anyOf: [{$ref: Input-Output}, {type: 'null'}], default: null}
      max_fpr: {anyOf: [{type: number}, {type: 'null'}], default: null}
    required: [basis, counts, certified_counts, recall_at_precision, micro_f1, members, unusable, categories, notices, precision_levels, recall_levels, min_precision, confidence, scope, systems, differences, input, max_fpr]
    type: object
  MatrixRequest:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}, {type: 'null'}], default: null}
      ids: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      strata: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      inclusion_probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      reference: {anyOf: [{$ref: Reference}, {type: 'null'}], default: null}
      calibrator: {anyOf: [{$ref: Calibrator-Input}, {type: 'null'}], default: null}
      plan_scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      plan_decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      baseline: {anyOf: [{$ref: Baseline}, {type: 'null'}], default: null}
      training: {anyOf: [{$ref: Training}, {type: 'null'}], default: null}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      slices: {anyOf: [{additionalProperties: {items: {type: [string, number, boolean, 'null']}, type: array}, maxProperties: 8, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {additionalProperties: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}]}, type: object}, {type: 'null'}], default: null}
      judge: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      categories: {anyOf: [{additionalProperties: {$ref: CategoryFields}, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      classes: {anyOf: [{items: {type: [string, integer]}, type: array}, {type: 'null'}], default: null}
      task: {anyOf: [{enum: [multiclass, multilabel], type: string}, {type: 'null'}], default: null}
      scale: {default: probability, enum: [probability, logit, margin], type: string}
      score_of: {default: positive, enum: [positive, decision], type: string}
      positive: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      ignore_label: {anyOf: [{type: integer}, {minLength: 1, type: string}, {type: 'null'}], default: null}
      float32: {default: false, type: boolean}
      sampling: {anyOf: [{enum: [random, stratified, weighted, selected, by_class], type: string}, {type: 'null'}], default: null}
      judge_threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      plan: {anyOf: [{$ref: Plan}, {$ref: Plan2}, {type: 'null'}], default: null}
      scope: {default: future, enum: [future, batch], type: string}
      confidence: {default: 0.95, maximum: 0.9999, minimum: 0.5, type: number}
      adjust_prevalence: {default: false, type: boolean}
      bins: {default: 10, minimum: 1, type: integer}
      model: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      stage: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      input: {anyOf: [{$ref: Input-Input}, {type: 'null'}], default: null}
      precision_levels: {anyOf: [{items: {maximum: 1, minimum: 0, type: number}, minItems: 1, type: array}, {type: 'null'}], default: null}
      recall_levels: {anyOf: [{items: {maximum: 1, minimum: 0, type: number}, minItems: 1, type: array}, {type: 'null'}], default: null}
      min_precision: {default: 0.8, maximum: 1, minimum: 0, type: number}
      max_fpr: {anyOf: [{maximum: 1, minimum: 0, type: number}, {type: 'null'}], default: null}
      error_costs: {anyOf: [{$ref: ErrorCosts}, {type: 'null'}], default: null}
      trust: {default: labels, enum: [labels, reference, scores], type: string}
      systems: {anyOf: [{additionalProperties: {$ref: BatchRequest}, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
    type: object
  MethodRecord:
    properties:
      name: {type: string}
      runs: {type: integer}
      undefined_runs: {type: integer}
      mean_truth: {anyOf: [{type: number}, {type: 'null'}], default: null}
      bias: {anyOf: [{type: number}, {type: 'null'}], default: null}
      mean_absolute_error: {anyOf: [{type: number}, {type: 'null'}], default: null}
      mean_sd: {anyOf: [{type: number}, {type: 'null'}], default: null}
      expected_loss: {anyOf: [{type: number}, {type: 'null'}], default: null}
      bad_deploy: {anyOf: [{type: number}, {type: 'null'}], default: null}
      missed_deploy: {anyOf: [{type: number}, {type: 'null'}], default: null}
      observed_loss: {anyOf: [{type: number}, {type: 'null'}], default: null}
      loss_curve: {default: [], items: {$ref: Loss}, type: array}
      coverage: {anyOf: [{$ref: Coverage}, {type: 'null'}], default: null}
      categories: {default: [], items: {$ref: fhat__operations__backtest__CategoryRecord}, type: array}
      notices: {default: [], items: {$ref: Notice}, type: array}
    required: [name, runs, undefined_runs, mean_truth, bias, mean_absolute_error, mean_sd, expected_loss, bad_deploy, missed_deploy, observed_loss, loss_curve, coverage, categories, notices]
    type: object
  Metrics:
    properties:
      method: {enum: [lewis, calibrated, leave_one_out, sample, stratified, weighted, assisted, mixed, judge], type: string}
      basis: {enum: [labels, reference, scores], type: string}
      precision: {$ref: Interval}
      recall: {$ref: Interval}
      f1: {$ref: Interval}
      accuracy: {$ref: Interval}
      metrics: {additionalProperties: {$ref: Interval}, type: object}
    required: [method, basis, precision, recall, f1, accuracy, metrics]
    type: object
  NextStep:
    properties:
      action: {enum: [new_plan, more_labels, missing_labels, more_items, better_model, flagged_items, sampling, options, item_rows], type: string}
      confidence: {type: number}
      total_risk: {type: number}
      stopping: {anyOf: [{enum: [fixed, anytime], type: string}, {type: 'null'}], default: null}
      budget: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      items: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      chance_of_pass: {anyOf: [{type: number}, {type: 'null'}], default: null}
      clusters: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      negatives: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      positives: {anyOf: [{type: integer}, {type: 'null'}], default: null}
      advice: {default: '', type: string}
    required: [action, confidence, total_risk, stopping, budget, items, chance_of_pass, clusters, negatives, positives, advice]
    type: object
  Notice:
    properties:
      code: {type: string}
      message: {type: string}
    required: [code, message]
    type: object
  Period:
    properties:
      start: {format: date-time, type: string}
      items: {type: integer}
      labeled: {type: integer}
      best: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      claimed: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
      drift: {anyOf: [{$ref: Drift}, {type: 'null'}]}
    required: [start, items, labeled, best, claimed, drift]
    type: object
  Plan:
    additionalProperties: false
    properties:
      version: {const: 1, type: integer}
      seed: {type: integer}
      stopping: {enum: [fixed, anytime], type: string}
      categories: {items: {$ref: CategoryPlan-Input}, type: array}
      checksum: {type: string}
    required: [version, seed, stopping, categories, checksum]
    type: object
  Plan2:
    additionalProperties: false
    properties:
      version: {const: 2, type: integer}
      seed: {type: integer}
      stopping: {enum: [fixed, anytime], type: string}
      categories: {items: {$ref: CategoryPlan2-Input}, type: array}
      checksum: {type: string}
    required: [version, seed, stopping, categories, checksum]
    type: object
  PlanAnswer:
    properties:
      summary: {type: string}
      plan: {$ref: EitherPlan}
      categories: {items: {$ref: CategoryItems}, type: array}
      items: {items: {$ref: Item}, type: array}
      input: {anyOf: [{$ref: Input-Output}, {type: 'null'}], default: null}
    required: [summary, plan, categories, items, input]
    type: object
  PlanRequest:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}, {type: 'null'}], default: null}
      ids: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      strata: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      inclusion_probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      reference: {anyOf: [{$ref: Reference}, {type: 'null'}], default: null}
      calibrator: {anyOf: [{$ref: Calibrator-Input}, {type: 'null'}], default: null}
      plan_scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      plan_decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      baseline: {anyOf: [{$ref: Baseline}, {type: 'null'}], default: null}
      training: {anyOf: [{$ref: Training}, {type: 'null'}], default: null}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      slices: {anyOf: [{additionalProperties: {items: {type: [string, number, boolean, 'null']}, type: array}, maxProperties: 8, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {additionalProperties: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}]}, type: object}, {type: 'null'}], default: null}
      judge: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      categories: {anyOf: [{additionalProperties: {$ref: RequiringCategory}, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      classes: {anyOf: [{items: {type: [string, integer]}, type: array}, {type: 'null'}], default: null}
      task: {anyOf: [{enum: [multiclass, multilabel], type: string}, {type: 'null'}], default: null}
      scale: {default: probability, enum: [probability, logit, margin], type: string}
      score_of: {default: positive, enum: [positive, decision], type: string}
      positive: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      ignore_label: {anyOf: [{type: integer}, {minLength: 1, type: string}, {type: 'null'}], default: null}
      float32: {default: false, type: boolean}
      sampling: {anyOf: [{enum: [random, stratified, weighted, selected, by_class], type: string}, {type: 'null'}], default: null}
      judge_threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      plan: {anyOf: [{$ref: Plan}, {$ref: Plan2}, {type: 'null'}], default: null}
      scope: {default: future, enum: [future, batch], type: string}
      confidence: {default: 0.95, maximum: 0.9999, minimum: 0.5, type: number}
      adjust_prevalence: {default: false, type: boolean}
      bins: {default: 10, minimum: 1, type: integer}
      model: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      stage: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      input: {anyOf: [{$ref: Input-Input}, {type: 'null'}], default: null}
      metrics: {default: [], items: {anyOf: [{enum: [precision, recall, f1, accuracy, specificity, fpr, fnr, npv, prevalence, missed, balanced_accuracy, mcc, roc_auc, average_precision, cost], type: string}, {pattern: '^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$', type: string}]}, maxItems: 1000, type: array}
      error_costs: {anyOf: [{$ref: ErrorCosts}, {type: 'null'}], default: null}
      require: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 1.0, minimum: -1.0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      max_drop: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, fpr: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 2.0, minimum: 0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      at_most: {anyOf: [{additionalProperties: false, properties: {fpr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      slice_require: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 1.0, minimum: -1.0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      slice_at_most: {anyOf: [{additionalProperties: false, properties: {fpr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      max_gap: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, fpr: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 2.0, minimum: 0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      min_slice_items: {default: 0, minimum: 0, type: integer}
      budget: {anyOf: [{minimum: 1, type: integer}, {type: 'null'}], default: null}
      target: {anyOf: [{enum: [precision, recall, f1, accuracy, specificity, fpr, fnr, npv, prevalence, missed, balanced_accuracy, mcc, roc_auc, average_precision, cost], type: string}, {pattern: '^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$', type: string}, {type: 'null'}], default: null}
      stopping: {anyOf: [{enum: [fixed, anytime], type: string}, {type: 'null'}], default: null}
      items_per_label: {default: 3, minimum: 1, type: number}
      seed: {anyOf: [{exclusiveMaximum: 9007199254740992, minimum: 0, type: integer}, {type: 'null'}], default: null}
    type: object
  Point:
    properties:
      threshold: {type: number}
      precision: {type: number}
      recall: {type: number}
      f1: {type: number}
    required: [threshold, precision, recall, f1]
    type: object
  Problem:
    properties:
      type: {type: string}
      title: {type: string}
      status: {type: integer}
      detail: {type: string}
      errors: {items: {$ref: Fault}, type: array}
    required: [type, title, status, detail, errors]
    type: object
  RatePoint:
    properties:
      threshold: {type: number}
      recall: {type: number}
      fpr: {type: number}
    required: [threshold, recall, fpr]
    type: object
  Record-Input:
    additionalProperties: false
    properties:
      version: {const: 1, type: integer}
      time: {format: date-time, type: string}
      batch_id: {type: string}
      model: {anyOf: [{type: string}, {type: 'null'}]}
      categories: {items: {$ref: CategoryRecord-Input}, type: array}
    required: [version, time, batch_id, model, categories]
    type: object
  Record-Output:
    properties:
      version: {const: 1, type: integer}
      time: {format: date-time, type: string}
      batch_id: {type: string}
      model: {anyOf: [{type: string}, {type: 'null'}]}
      categories: {items: {$ref: fhat__stats__records__record__CategoryRecord-Output}, type: array}
    required: [version, time, batch_id, model, categories]
    type: object
  RecordedBands-Input:
    additionalProperties: false
    properties:
      unflagged_bands: {type: integer}
      items: {items: {type: number}, type: array}
      negatives: {items: {type: number}, type: array}
      positives: {items: {type: number}, type: array}
      skipped: {items: {type: number}, type: array}
      expected: {items: {type: number}, type: array}
    required: [unflagged_bands, items, negatives, positives, skipped, expected]
    type: object
  RecordedBands-Output:
    properties:
      unflagged_bands: {type: integer}
      items: {items: {type: number}, type: array}
      negatives: {items: {type: number}, type: array}
      positives: {items: {type: number}, type: array}
      skipped: {items: {type: number}, type: array}
      expected: {items: {type: number}, type: array}
    required: [unflagged_bands, items, negatives, positives, skipped, expected]
    type: object
  Reference:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}]}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      sampling: {default: random, enum: [random, by_class], type: string}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {additionalProperties: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}]}, type: object}, {type: 'null'}], default: null}
    required: [labels]
    type: object
  RequiringCategory:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      probabilities: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      threshold: {anyOf: [{type: number}, {type: 'null'}], default: null}
      decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}, {type: 'null'}], default: null}
      ids: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      counts: {anyOf: [{items: {minimum: 0, type: integer}, type: array}, {type: 'null'}], default: null}
      strata: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      inclusion_probabilities: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      reference: {anyOf: [{$ref: Reference}, {type: 'null'}], default: null}
      calibrator: {anyOf: [{$ref: Calibrator-Input}, {type: 'null'}], default: null}
      plan_scores: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      plan_decisions: {anyOf: [{items: {anyOf: [{type: [number, boolean, string]}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      baseline: {anyOf: [{$ref: Baseline}, {type: 'null'}], default: null}
      training: {anyOf: [{$ref: Training}, {type: 'null'}], default: null}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      slices: {anyOf: [{additionalProperties: {items: {type: [string, number, boolean, 'null']}, type: array}, maxProperties: 8, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      clusters: {anyOf: [{items: {type: [string, number]}, type: array}, {type: 'null'}], default: null}
      weights: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      prevalence: {anyOf: [{exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, {items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}, maxItems: 2, minItems: 1, type: array}, {type: 'null'}], default: null}
      judge: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {type: 'null'}], default: null}
      require: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 1.0, minimum: -1.0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      at_most: {anyOf: [{additionalProperties: false, properties: {fpr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
    type: object
  Run:
    additionalProperties: false
    properties:
      method: {anyOf: [{minLength: 1, type: string}, {type: integer}], default: default}
      category: {anyOf: [{minLength: 1, type: string}, {type: integer}], default: default}
      trial: {anyOf: [{minLength: 1, type: string}, {type: integer}], default: '1'}
      estimate: {anyOf: [{maximum: 1, minimum: 0, type: number}, {type: 'null'}]}
      truth: {anyOf: [{maximum: 1, minimum: 0, type: number}, {type: 'null'}]}
      low: {anyOf: [{maximum: 1, minimum: 0, type: number}, {type: 'null'}], default: null}
      high: {anyOf: [{maximum: 1, minimum: 0, type: number}, {type: 'null'}], default: null}
    required: [estimate, truth]
    type: object
  SignTest:
    properties:
      a: {type: string}
      b: {type: string}
      wins: {type: integer}
      losses: {type: integer}
      ties: {type: integer}
      unpaired: {type: integer}
      p_value: {type: number}
    required: [a, b, wins, losses, ties, unpaired, p_value]
    type: object
  SliceEstimate:
    properties:
      by: {type: string}
      value: {type: string}
      items: {type: integer}
      labeled: {type: integer}
      best: {anyOf: [{$ref: Estimate}, {type: 'null'}]}
    required: [by, value, items, labeled, best]
    type: object
  SliceForecast:
    properties:
      by: {type: string}
      value: {type: string}
      items: {type: integer}
      labels: {type: integer}
      chance_of_verdict: {anyOf: [{type: number}, {type: 'null'}]}
      labels_needed: {anyOf: [{type: integer}, {type: 'null'}]}
      too_small: {type: boolean}
    required: [by, value, items, labels, chance_of_verdict, labels_needed, too_small]
    type: object
  SliceVerdict:
    properties:
      by: {type: string}
      value: {type: string}
      items: {type: integer}
      verdict: {anyOf: [{enum: [pass, fail, undecided], type: string}, {type: 'null'}]}
      checks: {items: {$ref: Check}, type: array}
      would_fail: {default: false, type: boolean}
    required: [by, value, items, verdict, checks, would_fail]
    type: object
  SystemDifference:
    properties:
      a: {type: string}
      b: {type: string}
      counts: {items: {items: {type: integer}, type: array}, type: array}
      certified_counts: {items: {items: {type: integer}, type: array}, type: array}
    required: [a, b, counts, certified_counts]
    type: object
  SystemMatrix:
    properties:
      basis: {enum: [labels, reference, scores], type: string}
      counts: {items: {items: {type: integer}, type: array}, type: array}
      certified_counts: {items: {items: {type: integer}, type: array}, type: array}
      recall_at_precision: {items: {anyOf: [{type: number}, {type: 'null'}]}, type: array}
      micro_f1: {anyOf: [{type: number}, {type: 'null'}]}
      members: {items: {items: {items: {type: string}, type: array}, type: array}, type: array}
      unusable: {items: {type: string}, type: array}
      categories: {items: {$ref: CategoryReach}, type: array}
      notices: {items: {$ref: Notice}, type: array}
      name: {type: string}
    required: [basis, counts, certified_counts, recall_at_precision, micro_f1, members, unusable, categories, notices, name]
    type: object
  TableReading:
    properties:
      part: {type: string}
      name: {type: string}
      columns: {additionalProperties: {items: {type: string}, type: array}, type: object}
      unused: {items: {type: string}, type: array}
      joined_by: {anyOf: [{enum: [id, position, order], type: string}, {type: 'null'}]}
    required: [part, name, columns, unused, joined_by]
    type: object
  Training:
    additionalProperties: false
    properties:
      scores: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
      labels: {anyOf: [{items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}, {additionalProperties: false, properties: {index: {items: {minimum: 0, type: integer}, type: array}, value: {items: {anyOf: [{type: [number, boolean, string, 'null']}, {items: {type: [string, integer]}, type: array}]}, type: array}}, required: [index, value], type: object}]}
      members: {anyOf: [{items: {type: number}, type: array}, {items: {items: {type: number}, type: array}, type: array}, {type: 'null'}], default: null}
      held_out: {anyOf: [{items: {type: number}, type: array}, {type: 'null'}], default: null}
    required: [labels]
    type: object
  TrendAnswer:
    properties:
      summary: {type: string}
      model: {anyOf: [{type: string}, {type: 'null'}]}
      stage: {type: string}
      confidence: {type: number}
      scope: {enum: [future, batch], type: string}
      period: {type: string}
      window: {type: string}
      false_alarm_every: {type: string}
      records: {type: integer}
      categories: {items: {$ref: CategoryTrend}, type: array}
      notices: {default: [], items: {$ref: Notice}, type: array}
    required: [summary, model, stage, confidence, scope, period, window, false_alarm_every, records, categories, notices]
    type: object
  TrendRequest:
    additionalProperties: false
    properties:
      records: {items: {$ref: Record-Input}, type: array}
      period: {default: 1d, pattern: '^([1-9][0-9]{0,5})([smhdwy])$', type: string}
      window: {default: all, pattern: '^all$|^([1-9][0-9]{0,5})([smhdwy])$', type: string}
      require: {anyOf: [{additionalProperties: false, patternProperties: {'^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$': {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, properties: {precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, recall: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, f1: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, specificity: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, npv: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, balanced_accuracy: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, mcc: {anyOf: [{maximum: 1.0, minimum: -1.0, type: number}, {type: 'null'}], default: null}, roc_auc: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, average_precision: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      at_most: {anyOf: [{additionalProperties: false, properties: {fpr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, fnr: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, prevalence: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, missed: {anyOf: [{maximum: 1.0, minimum: 0.0, type: number}, {type: 'null'}], default: null}, cost: {anyOf: [{maximum: 1000000000000000.0, minimum: 0, type: number}, {type: 'null'}], default: null}}, type: object}, {type: 'null'}], default: null}
      categories: {anyOf: [{additionalProperties: {$ref: CategoryLimits}, propertyNames: {minLength: 1}, type: object}, {type: 'null'}], default: null}
      false_alarm_every: {default: 365d, pattern: '^([1-9][0-9]{0,5})([smhdwy])$', type: string}
      metrics: {default: [], items: {anyOf: [{enum: [precision, recall, f1, accuracy, specificity, fpr, fnr, npv, prevalence, missed, balanced_accuracy, mcc, roc_auc, average_precision, cost], type: string}, {pattern: '^(f|recall_at_fpr:|recall_at_precision:)([0-9]*[.]?[0-9]+(?:e-[0-9]+)?)$', type: string}]}, maxItems: 1000, type: array}
      error_costs: {anyOf: [{$ref: ErrorCosts}, {type: 'null'}], default: null}
      scope: {default: future, enum: [future, batch], type: string}
      confidence: {default: 0.95, maximum: 0.9999, minimum: 0.5, type: number}
      model: {anyOf: [{minLength: 1, type: string}, {type: 'null'}], default: null}
      stage: {default: production, minLength: 1, type: string}
    required: [records]
    type: object
  fhat__operations__backtest__CategoryRecord:
    properties:
      name: {type: string}
      runs: {type: integer}
      bias: {type: number}
      mean_absolute_error: {type: number}
      sd: {anyOf: [{type: number}, {type: 'null'}]}
    required: [name, runs, bias, mean_absolute_error, sd]
    type: object
  fhat__stats__records__record__CategoryRecord-Output:
    properties:
      name: {type: string}
      threshold: {anyOf: [{type: number}, {type: 'null'}]}
      items: {type: number}
      flagged: {type: number}
      labeled: {type: number}
      claimed: {anyOf: [{maxItems: 2, minItems: 2, prefixItems: [{type: number}, {type: number}], type: array}, {type: 'null'}]}
      reference: {anyOf: [{$ref: RecordedBands-Output}, {type: 'null'}]}
      banded: {items: {type: number}, type: array}
      audit: {anyOf: [{$ref: Audit-Output}, {type: 'null'}]}
    required: [name, threshold, items, flagged, labeled, claimed, reference, banded, audit]
    type: object
