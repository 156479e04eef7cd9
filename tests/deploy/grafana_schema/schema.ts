// Grafana's types for a dashboard, joined with those of the panels that ours use. On their own they
// let a panel's options and queries be anything.

import type {Dashboard, DataQuery, FieldConfig, FieldConfigSource, Panel} from '@grafana/schema';
import type * as stat from '@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen';
import type * as timeseries from '@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen';

// T as JSON spells it: with an enum's strings in place of the enum.
type Plain<T> = unknown extends T ? unknown
  : T extends string ? `${T}`
  : T extends object ? {[Key in keyof T]: Plain<T[Key]>}
  : T;

// The package has no type for a Prometheus query.
interface Query extends DataQuery {
  expr: string;
  legendFormat: string;
  instant: boolean;
  range: boolean;
}

interface PanelOf<Type, Options, Custom> extends Omit<Panel, 'type' | 'options' | 'fieldConfig' | 'targets'> {
  type: Type;
  options: Partial<Options>;
  fieldConfig: Omit<FieldConfigSource, 'defaults'> & {defaults: Omit<FieldConfig, 'custom'> & {custom?: Custom}};
  targets: Query[];
}

export type DashboardJson = Plain<Omit<Dashboard, 'panels'> & {
  panels: Array<PanelOf<'stat', stat.Options, never> | PanelOf<'timeseries', timeseries.Options, timeseries.FieldConfig>>;
}>;
