export async function buildDashboard(_outdir: string): Promise<void> {}
