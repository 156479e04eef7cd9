# Each alert fires for the cases that it is for, and for none of their near misses.
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: learning earns more in all, but less for each game second
    interval: 1m
    input_series:
      - {series: 'mhics_npc_game_seconds_total{archetype="wolf",group="learning"}', values: 0+6000x120}
      - {series: 'mhics_npc_game_seconds_total{archetype="wolf",group="control"}', values: 0+600x120}
      - {series: 'mhics_motivation_info{archetype="wolf",motivation="hunt",signal="score"}', values: 1x120}
      - {series: 'mhics_reward_gained_total{archetype="wolf",group="learning",motivation="hunt"}', values: 0+90x120}
      - {series: 'mhics_reward_lost_total{archetype="wolf",group="learning",motivation="hunt"}', values: 0+40x120}
      - {series: 'mhics_reward_gained_total{archetype="wolf",group="control",motivation="hunt"}', values: 0+10x120}
      - {series: 'mhics_reward_lost_total{archetype="wolf",group="control",motivation="hunt"}', values: 0+0x120}
    alert_rule_test:
      - {alertname: MhicsLearningWorseThanControl, eval_time: 20m, exp_alerts: []}
      - alertname: MhicsLearningWorseThanControl
        eval_time: 2h
        exp_alerts:
          - exp_labels: {archetype: wolf, severity: warning}
            exp_annotations:
              summary: Learning NPCs of wolf do worse than the control group
              action: &MhicsLearningWorseThanControl >-
                Check that the game's signals reward what you want, and read a brain with mhics brain
                show. Meanwhile freeze the archetype's brains, or restore a snapshot from before the fall.

  - name: learning leaves a need higher
    interval: 1m
    input_series:
      - {series: 'mhics_npc_game_seconds_total{archetype="cow",group="learning"}', values: 0+6000x120}
      - {series: 'mhics_npc_game_seconds_total{archetype="cow",group="control"}', values: 0+600x120}
      - {series: 'mhics_motivation_info{archetype="cow",motivation="hunger",signal="need"}', values: 1x120}
      - {series: 'mhics_motivation_level{archetype="cow",group="learning",motivation="hunger"}', values: 0.6x120}
      - {series: 'mhics_npc_frames_total{archetype="cow",group="learning"}', values: 1+1x120}
      - {series: 'mhics_motivation_level{archetype="cow",group="control",motivation="hunger"}', values: 0.4x120}
      - {series: 'mhics_npc_frames_total{archetype="cow",group="control"}', values: 1+1x120}
    alert_rule_test:
      - alertname: MhicsLearningWorseThanControl
        eval_time: 2h
        exp_alerts:
          - exp_labels: {archetype: cow, severity: warning}
            exp_annotations:
              summary: Learning NPCs of cow do worse than the control group
              action: *MhicsLearningWorseThanControl

  - name: learning is not worse
    interval: 1m
    input_series:
      # One motivation is traded for another.
      - {series: 'mhics_npc_game_seconds_total{archetype="wolf",group="learning"}', values: 0+6000x120}
      - {series: 'mhics_npc_game_seconds_total{archetype="wolf",group="control"}', values: 0+600x120}
      - {series: 'mhics_motivation_info{archetype="wolf",motivation="hunt",signal="score"}', values: 1x120}
      - {series: 'mhics_reward_gained_total{archetype="wolf",group="learning",motivation="hunt"}', values: 0+50x120}
      - {series: 'mhics_reward_lost_total{archetype="wolf",group="learning",motivation="hunt"}', values: 0+0x120}
      - {series: 'mhics_reward_gained_total{archetype="wolf",group="control",motivation="hunt"}', values: 0+10x120}
      - {series: 'mhics_reward_lost_total{archetype="wolf",group="control",motivation="hunt"}', values: 0+0x120}
      - {series: 'mhics_motivation_info{archetype="wolf",motivation="rest",signal="need"}', values: 1x120}
      - {series: 'mhics_motivation_level{archetype="wolf",group="learning",motivation="rest"}', values: 0.2x120}
      - {series: 'mhics_npc_frames_total{archetype="wolf",group="learning"}', values: 1+1x120}
      - {series: 'mhics_motivation_level{archetype="wolf",group="control",motivation="rest"}', values: 0.5x120}
      - {series: 'mhics_npc_frames_total{archetype="wolf",group="control"}', values: 1+1x120}
      # Within the margin.
      - {series: 'mhics_npc_game_seconds_total{archetype="fox",group="learning"}', values: 0+6000x120}
      - {series: 'mhics_npc_game_seconds_total{archetype="fox",group="control"}', values: 0+600x120}
      - {series: 'mhics_motivation_info{archetype="fox",motivation="hunt",signal="score"}', values: 1x120}
      - {series: 'mhics_reward_gained_total{archetype="fox",group="learning",motivation="hunt"}', values: 0+95x120}
      - {series: 'mhics_reward_lost_total{archetype="fox",group="learning",motivation="hunt"}', values: 0+0x120}
      - {series: 'mhics_reward_gained_total{archetype="fox",group="control",motivation="hunt"}', values: 0+10x120}
      - {series: 'mhics_reward_lost_total{archetype="fox",group="control",motivation="hunt"}', values: 0+0x120}
      # The control group has hardly played.
      - {series: 'mhics_npc_game_seconds_total{archetype="cow",group="learning"}', values: 0+6000x120}
      - {series: 'mhics_npc_game_seconds_total{archetype="cow",group="control"}', values: 0+1x120}
      - {series: 'mhics_motivation_info{archetype="cow",motivation="hunger",signal="need"}', values: 1x120}
      - {series: 'mhics_motivation_level{archetype="cow",group="learning",motivation="hunger"}', values: 0.6x120}
      - {series: 'mhics_npc_frames_total{archetype="cow",group="learning"}', values: 1+1x120}
      - {series: 'mhics_motivation_level{archetype="cow",group="control",motivation="hunger"}', values: 0x120}
      - {series: 'mhics_npc_frames_total{archetype="cow",group="control"}', values: 1+1x120}
    alert_rule_test:
      - {alertname: MhicsLearningWorseThanControl, eval_time: 2h, exp_alerts: []}

  - name: a control group that began late is not judged by the time before
    interval: 1m
    input_series:
      - {series: 'mhics_motivation_info{archetype="cow",motivation="hunger",signal="need"}', values: 1x120}
      - {series: 'mhics_npc_game_seconds_total{archetype="cow",group="learning"}', values: 0+6000x120}
      - {series: 'mhics_npc_game_seconds_total{archetype="cow",group="control"}', values: 0x59 0+6000x60}
      - {series: 'mhics_npc_frames_total{archetype="cow",group="learning"}', values: 1+1x120}
      - {series: 'mhics_npc_frames_total{archetype="cow",group="control"}', values: 0x59 1+1x60}
      - {series: 'mhics_motivation_level{archetype="cow",group="learning",motivation="hunger"}', values: 0.6x120}
      - {series: 'mhics_motivation_level{archetype="cow",group="control",motivation="hunger"}', values: 0x59 0.6x60}
    alert_rule_test:
      - {alertname: MhicsLearningWorseThanControl, eval_time: 95m, exp_alerts: []}

  - name: dithering
    interval: 1m
    input_series:
      - {series: 'mhics_action_switches_total{archetype="wolf",group="learning"}', values: 0+120x40}
      - {series: 'mhics_npc_game_seconds_total{archetype="wolf",group="learning"}', values: 0+60x40}
      - {series: 'mhics_action_switches_total{archetype="fox",group="learning"}', values: 0+300x40}
      - {series: 'mhics_npc_game_seconds_total{archetype="fox",group="learning"}', values: 0+600x40}
      # Its game clock stands still.
      - {series: 'mhics_action_switches_total{archetype="cow",group="learning"}', values: 0+5x40}
      - {series: 'mhics_npc_game_seconds_total{archetype="cow",group="learning"}', values: 0+0x40}
    alert_rule_test:
      - {alertname: MhicsDithering, eval_time: 10m, exp_alerts: []}
      - alertname: MhicsDithering
        eval_time: 30m
        exp_alerts:
          - exp_labels: {archetype: wolf, group: learning, severity: warning}
            exp_annotations:
              summary: NPCs of wolf (learning) drop actions more than once a game second
              action: &MhicsDithering >-
                Look for a perception that flickers and give its bands hysteresis, or give the actions a
                commit time.

  - name: a server goes down
    interval: 1m
    input_series:
      - {series: 'up{job="mhics",instance="a"}', values: 1 0 1 1 0 0 0}
      - {series: 'up{job="mhics",instance="b"}', values: 1x6}
      - {series: 'up{job="other",instance="c"}', values: 0x6}
    alert_rule_test:
      - {alertname: MhicsDown, eval_time: 1m, exp_alerts: []}
      - alertname: MhicsDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: mhics, instance: a, severity: critical}
            exp_annotations:
              summary: An mhics server does not answer scrapes
              action: &MhicsDown >-
                Read the end of its log and start it again. If it is running, compare its --metrics
                address with the scrape target.

  - name: no server is scraped
    interval: 1m
    input_series:
      - {series: 'up{job="other",instance="c"}', values: 1x6}
    alert_rule_test:
      - alertname: MhicsDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: mhics, severity: critical}
            exp_annotations:
              summary: An mhics server does not answer scrapes
              action: *MhicsDown

  - name: saves fall behind their own interval
    interval: 1m
    input_series:
      - {series: 'mhics_oldest_unsaved_change_age_seconds{instance="a"}', values: 5x4 65+60x10}
      - {series: 'mhics_save_interval_seconds{instance="a"}', values: 10x15}
      - {series: 'mhics_oldest_unsaved_change_age_seconds{instance="b"}', values: 590x15}
      - {series: 'mhics_save_interval_seconds{instance="b"}', values: 600x15}
    alert_rule_test:
      - {alertname: MhicsSavesFallingBehind, eval_time: 5m, exp_alerts: []}
      - alertname: MhicsSavesFallingBehind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: A crash of a would lose more learning than --save-interval allows
              action: &MhicsSavesFallingBehind >-
                Do not restart it. If commits fail, mend the disk. If writes stall, raise
                --save-interval or move the data folder to a faster disk.

  - name: storage fails, and recovers
    interval: 1m
    input_series:
      - {series: 'mhics_store_commit_failures_total{instance="a"}', values: 0x4 3x30}
      - {series: 'mhics_brain_load_failures_total{instance="b"}', values: 0x4 1x30}
      - {series: 'mhics_snapshot_failures_total{instance="c"}', values: 0x4 1x30}
      - {series: 'mhics_store_commit_failures_total{instance="d"}', values: 7x35}
    alert_rule_test:
      - {alertname: MhicsStorageErrors, eval_time: 4m, exp_alerts: []}
      - alertname: MhicsStorageErrors
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: a failed to read or write its store
              action: &MhicsStorageErrors >-
                Its log names the cause. Free disk space, and saving resumes by itself; unsaved brains
                wait in memory, so do not restart it. Restore a damaged brain from a snapshot.
          - exp_labels: {instance: b, severity: critical}
            exp_annotations:
              summary: b failed to read or write its store
              action: *MhicsStorageErrors
          - exp_labels: {instance: c, severity: critical}
            exp_annotations:
              summary: c failed to read or write its store
              action: *MhicsStorageErrors
      - {alertname: MhicsStorageErrors, eval_time: 20m, exp_alerts: []}

  - name: slow frames
    interval: 1m
    input_series:
      - {series: 'mhics_frame_duration_seconds_bucket{instance="a",le="0.025"}', values: 0+950x20}
      - {series: 'mhics_frame_duration_seconds_bucket{instance="a",le="0.05"}', values: 0+1000x20}
      - {series: 'mhics_frame_duration_seconds_bucket{instance="a",le="+Inf"}', values: 0+1000x20}
      - {series: 'mhics_frame_duration_seconds_bucket{instance="b",le="0.025"}', values: 0+995x20}
      - {series: 'mhics_frame_duration_seconds_bucket{instance="b",le="0.05"}', values: 0+1000x20}
      - {series: 'mhics_frame_duration_seconds_bucket{instance="b",le="+Inf"}', values: 0+1000x20}
      - {series: 'mhics_frame_duration_seconds_bucket{instance="idle",le="0.025"}', values: 0+0x20}
      - {series: 'mhics_frame_duration_seconds_bucket{instance="idle",le="0.05"}', values: 0+0x20}
      - {series: 'mhics_frame_duration_seconds_bucket{instance="idle",le="+Inf"}', values: 0+0x20}
    alert_rule_test:
      - {alertname: MhicsSlowFrames, eval_time: 5m, exp_alerts: []}
      - alertname: MhicsSlowFrames
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: One frame in a hundred takes a more than 25 ms
              action: &MhicsSlowFrames >-
                One frame runs on one thread, so split large frames over more streams. Check that the
                machine has idle cores. Unary calls wait for the disk; use a stream.

  - name: overload
    interval: 1m
    input_series:
      - {series: 'mhics_frames_total{instance="a"}', values: 0+1000x30}
      - {series: 'mhics_shed_frames_total{instance="a"}', values: 0+900x30}
      - {series: 'mhics_frames_total{instance="b"}', values: 0+1000x30}
      - {series: 'mhics_shed_frames_total{instance="b"}', values: 0+100x30}
    alert_rule_test:
      - {alertname: MhicsOverloaded, eval_time: 10m, exp_alerts: []}
      - alertname: MhicsOverloaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: a is overloaded, and puts learning off
              action: >-
                Brains decide but hardly learn. Give the server more cores, move zones to another node,
                or let games leave their quiet NPCs out.

  - name: snapshots
    interval: 1m
    input_series:
      - {series: 'mhics_snapshot_interval_seconds{instance="stopped"}', values: 600x60}
      - {series: 'mhics_last_snapshot_timestamp_seconds{instance="stopped"}', values: 60x60}
      - {series: 'mhics_start_time_seconds{instance="stopped"}', values: 0x60}
      - {series: 'mhics_snapshot_interval_seconds{instance="never"}', values: 600x60}
      - {series: 'mhics_last_snapshot_timestamp_seconds{instance="never"}', values: 0x60}
      - {series: 'mhics_start_time_seconds{instance="never"}', values: 0x60}
      - {series: 'mhics_snapshot_interval_seconds{instance="regular"}', values: 600x60}
      - {series: 'mhics_last_snapshot_timestamp_seconds{instance="regular"}', values: 1+60x60}
      - {series: 'mhics_start_time_seconds{instance="regular"}', values: 0x60}
      - {series: 'mhics_snapshot_interval_seconds{instance="unscheduled"}', values: 0x60}
      - {series: 'mhics_last_snapshot_timestamp_seconds{instance="unscheduled"}', values: 0x60}
      - {series: 'mhics_start_time_seconds{instance="unscheduled"}', values: 0x60}
    alert_rule_test:
      - {alertname: MhicsNoRecentSnapshot, eval_time: 20m, exp_alerts: []}
      - alertname: MhicsNoRecentSnapshot
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: stopped, severity: warning}
            exp_annotations:
              summary: stopped has missed two scheduled snapshots
              action: &MhicsNoRecentSnapshot >-
                Run mhics snapshot create, which makes one or says why it cannot. Check the free disk
                space, and lower --snapshot-keep if it is short.
          - exp_labels: {instance: never, severity: warning}
            exp_annotations:
              summary: never has missed two scheduled snapshots
              action: *MhicsNoRecentSnapshot

  - name: one node of a cluster is cut off, fenced and short of disk, and another only was once
    interval: 1m
    input_series:
      - {series: 'mhics_cluster_lease_seconds{instance="a"}', values: 10x60}
      - {series: 'mhics_cluster_lease_seconds{instance="b"}', values: 10x60}
      - {series: 'mhics_cluster_lease_age_seconds{instance="a"}', values: 1x29 20+60x30}
      - {series: 'mhics_cluster_lease_age_seconds{instance="b"}', values: 1x34 15 1x25}
      - {series: 'mhics_cluster_fenced_total{instance="a"}', values: 0x29 7x30}
      - {series: 'mhics_cluster_fenced_total{instance="b"}', values: 3x60}
      - {series: 'mhics_cluster_checkpoint_failures_total{instance="a"}', values: 0x29 1+1x30}
      - {series: 'mhics_cluster_checkpoint_failures_total{instance="b"}', values: 3x60}
    alert_rule_test:
      - {alertname: MhicsClusterDatabaseAway, eval_time: 20m, exp_alerts: []}
      - {alertname: MhicsClusterBrainsFenced, eval_time: 20m, exp_alerts: []}
      - {alertname: MhicsClusterCheckpointsFailing, eval_time: 20m, exp_alerts: []}
      - alertname: MhicsClusterDatabaseAway
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: a cannot renew its lease, and ends its streams after --cluster-grace
              action: >-
                Its log names the cause. Mend the database or the way to it. Keep the node's volume,
                which has the changes that the database lacks.
      - alertname: MhicsClusterBrainsFenced
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: Other nodes claimed brains from a after its lease ran out
              action: >-
                Their changes since the last save are lost. Look for a pause or a broken network, and
                raise --cluster-lease if those are normal here.
      - alertname: MhicsClusterCheckpointsFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: a cannot write to its own disk
              action: >-
                Free space on its volume, or stop it with SIGTERM and replace the volume. The database
                still gets every save.

  - name: the wolves' clock goes wrong, while a few farmers are seldom sent
    interval: 1m
    input_series:
      - {series: 'mhics_npc_frames_total{archetype="wolf"}', values: 0+600x60}
      - {series: 'mhics_npc_frames_total{archetype="farmer"}', values: 0+600x60}
      - {series: 'mhics_clock_fault_frames_total{archetype="wolf"}', values: 0x29 600+600x30}
      - {series: 'mhics_clock_fault_frames_total{archetype="farmer"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: MhicsClockFault, eval_time: 25m, exp_alerts: []}
      - alertname: MhicsClockFault
        eval_time: 55m
        exp_alerts:
          - exp_labels: {archetype: wolf, severity: warning}
            exp_annotations:
              summary: NPCs of wolf learn nothing, as their clock keeps jumping
              action: >-
                Have the game give time in seconds, not milliseconds. If its frames really are further
                apart than the archetype's max_gap, raise that.

  - name: one server runs out of descriptors, and another only did once
    interval: 1m
    input_series:
      - {series: 'mhics_connection_refusals_total{instance="a"}', values: 0x29 5x30}
      - {series: 'mhics_connection_refusals_total{instance="b"}', values: 3x60}
    alert_rule_test:
      - {alertname: MhicsConnectionsRefused, eval_time: 20m, exp_alerts: []}
      - alertname: MhicsConnectionsRefused
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: a refuses connections for lack of file descriptors
              action: >-
                Raise its hard limit on open files, which prlimit can do while it runs. If it has more
                connections than games, look for a client that leaks them.

  - name: one certificate comes within 14 days of its end, one is fresh, and one server has none
    interval: 1m
    input_series:
      - {series: 'mhics_tls_certificate_expiry_timestamp_seconds{instance="a"}', values: 1211400x60}
      - {series: 'mhics_tls_certificate_expiry_timestamp_seconds{instance="b"}', values: 7776000x60}
      - {series: 'mhics_tls_certificate_expiry_timestamp_seconds{instance="c"}', values: 0x60}
    alert_rule_test:
      - {alertname: MhicsCertificateExpiring, eval_time: 25m, exp_alerts: []}
      - alertname: MhicsCertificateExpiring
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: The TLS certificate of a expires within 14 days
              action: >-
                Replace its certificate and key files, which it takes up without a restart. If you have,
                its log says why it keeps the earlier ones.

  - name: a database loses its standby, another does for a moment, and a third is away
    interval: 1m
    input_series:
      - {series: 'mhics_cluster_synchronous_standby{instance="a"}', values: 1x29 0x30}
      - {series: 'mhics_cluster_synchronous_standby{instance="b"}', values: 1x44 0x15}
      - {series: 'mhics_cluster_synchronous_standby{instance="c"}', values: 0x60}
      - {series: 'mhics_cluster_database_up{instance="a"}', values: 1x60}
      - {series: 'mhics_cluster_database_up{instance="b"}', values: 1x60}
      - {series: 'mhics_cluster_database_up{instance="c"}', values: 0x60}
    alert_rule_test:
      - {alertname: MhicsClusterNoSynchronousStandby, eval_time: 25m, exp_alerts: []}
      - alertname: MhicsClusterNoSynchronousStandby
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: A failover of the database of a could lose saved brains
              action: >-
                Give PostgreSQL a standby, and name it in synchronous_standby_names. With Patroni, set
                synchronous_mode and synchronous_mode_strict.

  - name: all goes wrong for the wolves after an hour, and nearly so for the farmers
    interval: 1m
    input_series:
      - {series: 'mhics_npc_game_seconds_total{archetype="wolf",group="learning"}', values: 0+100x330}
      - {series: 'mhics_npc_game_seconds_total{archetype="farmer",group="learning"}', values: 0+100x330}
      - {series: 'mhics_baseline_game_seconds_total{archetype="wolf",group="learning"}', values: 0x59 95+95x270}
      - {series: 'mhics_baseline_game_seconds_total{archetype="farmer",group="learning"}', values: 0+70x330}
      - {series: 'mhics_sampled_game_seconds_total{archetype="wolf",group="learning"}', values: 0+100x330}
      - {series: 'mhics_sampled_game_seconds_total{archetype="farmer",group="learning"}', values: 0+100x330}
      - {series: 'mhics_trial_game_seconds_total{archetype="wolf",group="learning"}', values: 0x59 90+90x270}
      - {series: 'mhics_trial_game_seconds_total{archetype="farmer",group="learning"}', values: 0+20x330}
      - {series: 'mhics_watched_frames_total{archetype="wolf",group="learning"}', values: 0+100x330}
      - {series: 'mhics_watched_frames_total{archetype="farmer",group="learning"}', values: 0+100x330}
      - {series: 'mhics_agreed_frames_total{archetype="wolf",group="learning"}', values: 0+99x59 5900+60x270}
      - {series: 'mhics_agreed_frames_total{archetype="farmer",group="learning"}', values: 0+30x330}
      - {series: 'mhics_encounters_won_total{archetype="wolf",group="learning"}', values: 0+1x59 63+4x270}
      - {series: 'mhics_encounters_won_total{archetype="farmer",group="learning"}', values: 0+3x330}
      - {series: 'mhics_encounters_lost_total{archetype="wolf",group="learning"}', values: 0+1x330}
      - {series: 'mhics_encounters_lost_total{archetype="farmer",group="learning"}', values: 0+2x330}
      - {series: 'mhics_difficulty_target_ratio{archetype="wolf"}', values: 0.5x330}
      - {series: 'mhics_difficulty_target_ratio{archetype="farmer"}', values: 0.5x330}
      - {series: 'mhics_rollout_failed{archetype="wolf"}', values: 0x289 1x40}
      - {series: 'mhics_rollout_failed{archetype="farmer"}', values: 1x330}
    alert_rule_test:
      - {alertname: MhicsFallenBack, eval_time: 55m, exp_alerts: []}
      - alertname: MhicsFallenBack
        eval_time: 5h
        exp_alerts:
          - exp_labels: {archetype: wolf, severity: warning}
            exp_annotations:
              summary: NPCs of wolf have fallen back to their authored rules
              action: >-
                They play as you wrote, but gain nothing. Check that the game's signals reward what
                you want, and read the archetype's page in the inspector.
      - {alertname: MhicsTrialsTakeOver, eval_time: 55m, exp_alerts: []}
      - alertname: MhicsTrialsTakeOver
        eval_time: 5h
        exp_alerts:
          - exp_labels: {archetype: wolf, severity: warning}
            exp_annotations:
              summary: Over a quarter of the play of wolf goes to trials
              action: >-
                That suits a simulator. Where players meet these NPCs, take learning.trials out of
                the archetype.
      - {alertname: MhicsRolloutFailed, eval_time: 55m, exp_alerts: []}
      - alertname: MhicsRolloutFailed
        eval_time: 5h
        exp_alerts:
          - exp_labels: {archetype: wolf, severity: warning}
            exp_annotations:
              summary: The rollout of wolf proved worse, and undid itself
              action: >-
                Its NPCs play as before it. Read mhics rollout status before you try that brain
                again.
      - {alertname: MhicsImitationSlipping, eval_time: 55m, exp_alerts: []}
      - alertname: MhicsImitationSlipping
        eval_time: 5h
        exp_alerts:
          - exp_labels: {archetype: wolf, severity: warning}
            exp_annotations:
              summary: The rules of wolf no longer do as the game's AI does
              action: >-
                The AI or its situations have changed. Run mhics archetype agreement, and train
                again on a new log.
      - {alertname: MhicsDifficultyOutOfReach, eval_time: 55m, exp_alerts: []}
      - alertname: MhicsDifficultyOutOfReach
        eval_time: 5h
        exp_alerts:
          - exp_labels: {archetype: wolf, severity: warning}
            exp_annotations:
              summary: NPCs of wolf miss their share of wins by over 15 points
              action: >-
                If the dashboard has their skill at 0 or 1, the brain can do no more. Change the
                NPC's strength in the game, or the target.
