use gpu::runtime::Device;
use rank::{Result, Table};
use ranking::Group;

fn rank_plainly(table: &Table) -> Vec<(u32, Group)> {
    let mut groups = Vec::from_iter((0..table.names.len() as u32).map(|name| Group {
        total: 0.0,
        name,
        rows: 0,
    }));
    for row in &table.rows {
        groups[row.name as usize].total += row.total;
        groups[row.name as usize].rows += 1;
    }
    groups.sort_by(|a, b| b.total.total_cmp(&a.total));
    let rank = |own: &Group| 1 + groups.partition_point(|other| other.total > own.total) as u32;
    groups.iter().map(|group| (rank(group), *group)).collect()
}

#[test]
fn random_files_get_the_ranks_of_plain_rust() -> Result<()> {
    let (device, mut random) = (Device::best()?, fastrand::Rng::with_seed(1));
    for (rows, names) in [(0, 1), (1, 1), (3000, 1), (3000, 1500)] {
        // Quarters add up exactly in any order.
        let row = |_| format!("{},name {}\n", f64::from(random.i8(..)) / 4.0, random.u32(..names));
        let file = "value,name\n".to_owned() + &String::from_iter((0..rows).map(row));
        let table = Table::read(file.as_bytes(), "name", "value")?;
        assert_eq!(table.rank(&device)?, rank_plainly(&table));
    }
    Ok(())
}

#[test]
fn a_spreadsheets_file_reads_as_a_clean_one() -> Result<()> {
    let read = |text: &str| {
        Table::read(text.as_bytes(), "city", "amount").map(|table| (table.names, table.rows))
    };
    let saved = "\u{feff}city, amount\r\n\"Lyon\", 2.5\r\n\r\nOsaka ,-1\r\n,\r\n";
    assert_eq!(read(saved)?, read("city,amount\nLyon,2.5\nOsaka,-1\n")?);
    let complaint = |text| read(text).unwrap_err().to_string();
    assert_eq!(complaint("city,amount\nLyon,1\nOsaka,NaN"), "row 3: `NaN` is not a number");
    assert_eq!(complaint("town,amount"), r#"there is no column `city`, only ["town", "amount"]"#);
    Ok(())
}
