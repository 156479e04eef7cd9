# docs/monitoring.md explains the series. Check a change with: promtool test rules rules_test.yml
groups:
  - name: mhics-learning
    interval: 1m
    rules:
      # A group that played less than one NPC game hour is left out, as too little to judge by.
      - record: archetype_group:mhics_npc_game_seconds:increase1h
        expr: sum by (archetype, group) (increase(mhics_npc_game_seconds_total[1h])) >= 3600

      - record: archetype_group_motivation:mhics_reward_gained_per_game_second:ratio1h
        expr: |
          sum by (archetype, group, motivation) (increase(mhics_reward_gained_total[1h]))
            / on (archetype, group) group_left archetype_group:mhics_npc_game_seconds:increase1h

      - record: archetype_group_motivation:mhics_reward_lost_per_game_second:ratio1h
        expr: |
          sum by (archetype, group, motivation) (increase(mhics_reward_lost_total[1h]))
            / on (archetype, group) group_left archetype_group:mhics_npc_game_seconds:increase1h

      # A level is 0 until its group first plays, which would flatter a new control group.
      - record: archetype_group_motivation:mhics_motivation_level:avg1h
        expr: |
          avg by (archetype, group, motivation) (avg_over_time(
            (mhics_motivation_level and ignoring (motivation) mhics_npc_frames_total > 0)[1h:1m]))
            and on (archetype, group) archetype_group:mhics_npc_game_seconds:increase1h

      # From -1 to 1, and above 0 where learning does better than the control group. A score is
      # judged by its reward. A need's reward sums to nothing in the long run, so its level is used.
      - record: archetype_motivation:mhics_learning_advantage:ratio1h
        expr: |
          (
              sum by (archetype, motivation) (
                  archetype_group_motivation:mhics_reward_gained_per_game_second:ratio1h{group="learning"}
                - archetype_group_motivation:mhics_reward_lost_per_game_second:ratio1h{group="learning"})
            - sum by (archetype, motivation) (
                  archetype_group_motivation:mhics_reward_gained_per_game_second:ratio1h{group="control"}
                - archetype_group_motivation:mhics_reward_lost_per_game_second:ratio1h{group="control"})
          ) / (
            sum by (archetype, motivation) (
                archetype_group_motivation:mhics_reward_gained_per_game_second:ratio1h
              + archetype_group_motivation:mhics_reward_lost_per_game_second:ratio1h) > 0
          ) and on (archetype, motivation) mhics_motivation_info{signal="score"}
          or (
              archetype_group_motivation:mhics_motivation_level:avg1h{group="control"}
            - ignoring (group) archetype_group_motivation:mhics_motivation_level:avg1h{group="learning"}
          ) and on (archetype, motivation) mhics_motivation_info{signal="need"}

      # Giving up on one motivation to serve another is what a brain is for, so that is no alarm.
      - alert: MhicsLearningWorseThanControl
        expr: |
          min by (archetype) (archetype_motivation:mhics_learning_advantage:ratio1h) < -0.05
            unless max by (archetype) (archetype_motivation:mhics_learning_advantage:ratio1h) > 0.05
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Learning NPCs of {{ $labels.archetype }} do worse than the control group
          action: >-
            Check that the game's signals reward what you want, and read a brain with mhics brain
            show. Meanwhile freeze the archetype's brains, or restore a snapshot from before the fall.

      - alert: MhicsDithering
        expr: |
          sum by (archetype, group) (rate(mhics_action_switches_total[10m]))
            / (sum by (archetype, group) (rate(mhics_npc_game_seconds_total[10m])) > 0) > 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: NPCs of {{ $labels.archetype }} ({{ $labels.group }}) drop actions more than once a game second
          action: >-
            Look for a perception that flickers and give its bands hysteresis, or give the actions a
            commit time.

      - alert: MhicsClockFault
        expr: |
          sum by (archetype) (rate(mhics_clock_fault_frames_total[15m]))
            / sum by (archetype) (rate(mhics_npc_frames_total[15m])) > 0.01
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: NPCs of {{ $labels.archetype }} learn nothing, as their clock keeps jumping
          action: >-
            Have the game give time in seconds, not milliseconds. If its frames really are further
            apart than the archetype's max_gap, raise that.

      - alert: MhicsFallenBack
        expr: |
          sum by (archetype) (rate(mhics_baseline_game_seconds_total{group="learning"}[30m]))
            / (sum by (archetype) (rate(mhics_npc_game_seconds_total{group="learning"}[30m])) > 0) > 0.8
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: NPCs of {{ $labels.archetype }} have fallen back to their authored rules
          action: >-
            They play as you wrote, but gain nothing. Check that the game's signals reward what you
            want, and read the archetype's page in the inspector.

      - alert: MhicsTrialsTakeOver
        expr: |
          sum by (archetype) (rate(mhics_trial_game_seconds_total{group="learning"}[30m]))
            / (sum by (archetype) (rate(mhics_sampled_game_seconds_total{group="learning"}[30m])) > 0) > 0.25
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Over a quarter of the play of {{ $labels.archetype }} goes to trials
          action: >-
            That suits a simulator. Where players meet these NPCs, take learning.trials out of the
            archetype.

      - alert: MhicsRolloutFailed
        expr: |
          max by (archetype) (mhics_rollout_failed > min_over_time(mhics_rollout_failed[1h]))
        labels:
          severity: warning
        annotations:
          summary: The rollout of {{ $labels.archetype }} proved worse, and undid itself
          action: >-
            Its NPCs play as before it. Read mhics rollout status before you try that brain again.

      # Rules that were never trained disagree from the start, so only a fall is an alarm.
      - record: archetype:mhics_agreement:ratio30m
        expr: |
          sum by (archetype) (increase(mhics_agreed_frames_total[30m]))
            / (sum by (archetype) (increase(mhics_watched_frames_total[30m])) >= 1000)

      - alert: MhicsImitationSlipping
        expr: |
          archetype:mhics_agreement:ratio30m < max_over_time(archetype:mhics_agreement:ratio30m[1d]) - 0.1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The rules of {{ $labels.archetype }} no longer do as the game's AI does
          action: >-
            The AI or its situations have changed. Run mhics archetype agreement, and train again on
            a new log.

      - alert: MhicsDifficultyOutOfReach
        expr: |
          abs(
            sum by (archetype) (increase(mhics_encounters_won_total{group="learning"}[3h]))
              / (sum by (archetype) (increase(mhics_encounters_won_total{group="learning"}[3h])
                                   + increase(mhics_encounters_lost_total{group="learning"}[3h])) >= 100)
            - max by (archetype) (mhics_difficulty_target_ratio)) > 0.15
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: NPCs of {{ $labels.archetype }} miss their share of wins by over 15 points
          action: >-
            If the dashboard has their skill at 0 or 1, the brain can do no more. Change the NPC's
            strength in the game, or the target.

  - name: mhics-service
    rules:
      - alert: MhicsDown
        expr: up{job="mhics"} == 0 or absent(up{job="mhics"})
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: An mhics server does not answer scrapes
          action: >-
            Read the end of its log and start it again. If it is running, compare its --metrics
            address with the scrape target.

      - alert: MhicsSavesFallingBehind
        expr: mhics_oldest_unsaved_change_age_seconds > 2 * mhics_save_interval_seconds + 30
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A crash of {{ $labels.instance }} would lose more learning than --save-interval allows
          action: >-
            Do not restart it. If commits fail, mend the disk. If writes stall, raise
            --save-interval or move the data folder to a faster disk.

      - alert: MhicsStorageErrors
        expr: |
          increase(mhics_store_commit_failures_total[10m]) > 0
            or increase(mhics_brain_load_failures_total[10m]) > 0
            or increase(mhics_snapshot_failures_total[10m]) > 0
            or mhics_store_failing > 0
            or mhics_store_damaged > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} failed to read or write its store"
          action: >-
            Its log names the cause. Free disk space, and saving resumes by itself; unsaved brains
            wait in memory, so do not restart it. Restore a damaged brain from a snapshot.

      - alert: MhicsSlowFrames
        expr: histogram_quantile(0.99, rate(mhics_frame_duration_seconds_bucket[5m])) > 0.025
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One frame in a hundred takes {{ $labels.instance }} more than 25 ms
          action: >-
            One frame runs on one thread, so split large frames over more streams. Check that the
            machine has idle cores. Unary calls wait for the disk; use a stream.

      - alert: MhicsOverloaded
        expr: rate(mhics_shed_frames_total[5m]) / rate(mhics_frames_total[5m]) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is overloaded, and puts learning off"
          action: >-
            Brains decide but hardly learn. Give the server more cores, move zones to another node,
            or let games leave their quiet NPCs out.

      - alert: MhicsConnectionsRefused
        expr: increase(mhics_connection_refusals_total[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} refuses connections for lack of file descriptors"
          action: >-
            Raise its hard limit on open files, which prlimit can do while it runs. If it has more
            connections than games, look for a client that leaks them.

      - alert: MhicsCertificateExpiring
        expr: (mhics_tls_certificate_expiry_timestamp_seconds > 0) - time() < 14 * 86400
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The TLS certificate of {{ $labels.instance }} expires within 14 days
          action: >-
            Replace its certificate and key files, which it takes up without a restart. If you have,
            its log says why it keeps the earlier ones.

      - alert: MhicsNoRecentSnapshot
        expr: |
          time() - (mhics_last_snapshot_timestamp_seconds > 0 or mhics_start_time_seconds)
            > 2 * (mhics_snapshot_interval_seconds > 0) + 300
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has missed two scheduled snapshots"
          action: >-
            Run mhics snapshot create, which makes one or says why it cannot. Check the free disk
            space, and lower --snapshot-keep if it is short.

  - name: mhics-cluster
    rules:
      - alert: MhicsClusterDatabaseAway
        expr: mhics_cluster_lease_age_seconds > mhics_cluster_lease_seconds
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot renew its lease, and ends its streams after --cluster-grace"
          action: >-
            Its log names the cause. Mend the database or the way to it. Keep the node's volume,
            which has the changes that the database lacks.

      - alert: MhicsClusterNoSynchronousStandby
        expr: mhics_cluster_synchronous_standby == 0 and mhics_cluster_database_up == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A failover of the database of {{ $labels.instance }} could lose saved brains
          action: >-
            Give PostgreSQL a standby, and name it in synchronous_standby_names. With Patroni, set
            synchronous_mode and synchronous_mode_strict.

      - alert: MhicsClusterBrainsFenced
        expr: increase(mhics_cluster_fenced_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Other nodes claimed brains from {{ $labels.instance }} after its lease ran out
          action: >-
            Their changes since the last save are lost. Look for a pause or a broken network, and
            raise --cluster-lease if those are normal here.

      - alert: MhicsClusterCheckpointsFailing
        expr: increase(mhics_cluster_checkpoint_failures_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot write to its own disk"
          action: >-
            Free space on its volume, or stop it with SIGTERM and replace the volume. The database
            still gets every save.
